#!/usr/bin/env bash
# check_includes.sh CMAKE: the build's check of includes accepts a layered tree, and names what breaks one.
set -euo pipefail
cmake=$1
check=$(dirname "$0")/../../cmake/CheckIncludes.cmake
src=$(mktemp -d)
trap 'rm -rf "$src"' EXIT

add_include() {
  mkdir -p "$src/$(dirname "$1")"
  echo "#include \"$2\"" >>"$src/$1"
}

# Adds one include, expects a refusal that says MESSAGE, and takes the include away again.
refuses() {
  local file=$1 included=$2 message=$3 output
  add_include "$file" "$included"
  if output=$("$cmake" "-DSOURCE_DIR=$src" -P "$check" 2>&1); then
    echo "$file was allowed to include $included" >&2
    exit 1
  fi
  grep -qF "$message" <<<"$output"
  rm "$src/$file"
}

add_include profile/import/a.cpp profile/read/a.h
add_include profile/read/a.h profile/model/a.h
add_include profile/read/a.h profile/read/database/a.h
add_include profile/model/a.h base/a.h
"$cmake" "-DSOURCE_DIR=$src" -P "$check"

refuses profile/model/b.h accuracy/dump/a.h "src/profile/model/b.h includes from src/accuracy"
refuses profile/model/b.h profile/import/a.h "src/profile/model/b.h includes from src/profile/import"
refuses profile/read/database/b.h profile/read/a.h "These folders include each other"
