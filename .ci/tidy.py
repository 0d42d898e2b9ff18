#!/usr/bin/env python3
"""Runs clang-tidy on the given sources, and on every source that includes one of the given headers.

Most of clang-tidy's time goes into system headers, so all checks run on the batches of the unity build.
A batch hides two faults: a missing include that a neighbour happens to supply, and an unused
using-declaration, which clang-tidy reports only in a main file. So each source of a batch is also compiled
alone, with only that check. A batch also has a fault of its own, which crossed_names.py finds.

A run that passed is remembered by a digest of all that the verdict depends on, system headers aside,
and is not repeated until that changes. The digests are shared by all clones of one user.
"""
import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from crossed_names import crossed_names

CLANG_TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
DATABASE = ROOT / "build" / "lint"
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ascendtool" / "tidy"
INCLUDE_FOLDERS = [ROOT / name for name in ("include", "src", "tests", "tools")]
OPTIONS = [
    "--quiet",
    "--extra-arg=-Wno-error",  # the build's own compiler judges warnings
    f"--extra-arg=-I{ROOT}/include",  # for tests/package, which is no part of this build
]
SETTINGS = {ROOT / ".clang-tidy", *(ROOT / ".ci").glob("*.py")}
MAIN_FILE_CHECKS = "--checks=-*,misc-unused-using-decls"


@dataclass(frozen=True)
class Unit:
    """What one run of clang-tidy looks at."""
    source: Path
    command: str = ""  # Without one, clang-tidy takes that of a similar file.
    is_part_of_batch: bool = False

    @property
    def is_batch(self) -> bool:
        return self.source.parent.name == "Unity"


@functools.cache
def included_by(file: Path) -> list[Path]:
    names = re.findall(r'^#include "([^"]+)"', file.read_text(encoding="utf-8"), re.MULTILINE)
    candidates = (folder / name for name in names for folder in (file.parent, *INCLUDE_FOLDERS))
    return list(dict.fromkeys(path.resolve() for path in candidates if path.is_file()))


def with_includes(source: Path) -> set[Path]:
    found = {source}
    unread = [source]
    while unread:
        headers = set(included_by(unread.pop())) - found
        found |= headers
        unread += headers
    return found


def units_of_build() -> list[Unit]:
    units = []
    for entry in json.loads((BUILD / "compile_commands.json").read_text(encoding="utf-8")):
        source, command = Path(entry["file"]).resolve(), entry["command"].replace(" -Werror", "")
        if not source.is_file():
            continue  # The build has yet to generate it.
        units.append(Unit(source, command))
        if units[-1].is_batch:
            for part in included_by(source):
                units.append(Unit(part, command.replace(entry["file"], str(part)), is_part_of_batch=True))
    return units


def write_database(units: list[Unit]) -> None:
    entries = [{"directory": str(BUILD), "file": str(unit.source), "command": unit.command} for unit in units]
    DATABASE.mkdir(exist_ok=True)
    (DATABASE / "compile_commands.json").write_text(json.dumps(entries), encoding="utf-8")


def digest_of(unit: Unit, version: str) -> str:
    digest = hashlib.sha256(f"{version}{unit}".replace(str(ROOT), "").encode())
    for file in sorted(with_includes(unit.source) | SETTINGS):
        # A batch names its sources by their absolute paths.
        digest.update((bytes(file) + file.read_bytes()).replace(bytes(ROOT), b""))
    return digest.hexdigest()


def lint(unit: Unit, stamp: Path) -> bool:
    checks = [MAIN_FILE_CHECKS] if unit.is_part_of_batch else []
    command = [CLANG_TIDY, "-p", str(DATABASE), *OPTIONS, *checks, str(unit.source)]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode != 0:
        print(run.stdout or run.stderr, end="", flush=True)
        return False
    if unit.is_batch and (errors := crossed_names(unit.source, DATABASE)):
        print("\n".join(errors), flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    chosen = {Path(name).resolve() for name in sys.argv[1:]}
    units = units_of_build()
    write_database(units)
    unbuilt = chosen - {unit.source for unit in units}
    units += [Unit(file) for file in sorted(unbuilt) if file.suffix == ".cpp"]
    affected = [unit for unit in units if with_includes(unit.source) & chosen]
    version = subprocess.check_output([CLANG_TIDY, "--version"], text=True)
    stamps = {unit: PASSED / digest_of(unit, version) for unit in affected}
    due = [unit for unit in affected if not stamps[unit].exists()]
    due.sort(key=lambda unit: unit.is_part_of_batch)  # With the long runs first, no core is idle at the end.
    print(f"clang-tidy: {len(due)} to lint, {len(stamps) - len(due)} passed as they are", flush=True)

    PASSED.mkdir(parents=True, exist_ok=True)
    jobs = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or os.cpu_count() or 1)
    with ThreadPoolExecutor(jobs) as pool:
        verdicts = list(pool.map(lambda unit: lint(unit, stamps[unit]), due))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
