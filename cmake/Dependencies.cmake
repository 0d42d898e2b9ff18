# Libraries come from the system. All are looked for before any is reported, so that one message names
# everything that is missing.

set(missing_dependencies "")

# require(NAME DEBIAN_PACKAGE CONDITION...)
macro(require name package)
  if(NOT (${ARGN}))
    string(APPEND missing_dependencies "\n  ${name} (on Debian: ${package})")
  endif()
endmacro()

# require_cmake_package(NAME DEBIAN_PACKAGE [FIND_PACKAGE_OPTION...])
macro(require_cmake_package name package)
  find_package(${name} QUIET ${ARGN})
  require(${name} ${package} ${name}_FOUND)
endmacro()

# find_pkg_config_module(PREFIX MODULE...) sets PREFIX_FOUND and makes PkgConfig::PREFIX. CMake would keep
# its first answer even if the library has been removed since, so it is made to ask again.
macro(find_pkg_config_module prefix)
  unset(${prefix}_FOUND CACHE)
  if(PkgConfig_FOUND)
    pkg_check_modules(${prefix} QUIET IMPORTED_TARGET ${ARGN})
  endif()
endmacro()

find_package(Threads REQUIRED)
require_cmake_package(PkgConfig pkg-config)
require_cmake_package(fmt libfmt-dev)
require_cmake_package(hwy libhwy-dev)
require_cmake_package(simdjson libsimdjson-dev)
require_cmake_package(SQLite3 libsqlite3-dev)
require_cmake_package(yaml-cpp libyaml-cpp-dev)
find_pkg_config_module(MINIZIP minizip zlib)
require("minizip with zlib" "libminizip-dev zlib1g-dev" MINIZIP_FOUND)
find_pkg_config_module(ZSTD libzstd)
require(zstd libzstd-dev ZSTD_FOUND)

# Debian describes it to pkg-config alone, and conda-forge to CMake alone.
find_pkg_config_module(HTTPLIB cpp-httplib)
if(HTTPLIB_FOUND)
  set(HTTPLIB_TARGET PkgConfig::HTTPLIB)
else()
  find_package(httplib QUIET)
  set(HTTPLIB_TARGET httplib::httplib)
endif()
require(cpp-httplib libcpp-httplib-dev TARGET ${HTTPLIB_TARGET})

# Header-only, or used by the binary alone: programs that link the library do not need these.
require_cmake_package(CLI11 libcli11-dev)
require_cmake_package(Eigen3 libeigen3-dev NO_MODULE)
require_cmake_package(nlohmann_json nlohmann-json3-dev)
require_cmake_package(spdlog libspdlog-dev)
if(NOT EXISTS "${PROTOZERO_INCLUDE_DIR}/protozero/pbf_reader.hpp")
  unset(PROTOZERO_INCLUDE_DIR CACHE)
endif()
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp)
require(protozero libprotozero-dev PROTOZERO_INCLUDE_DIR)

# Only --xlsx needs it, and not every distribution has it.
find_pkg_config_module(XLSXWRITER xlsxwriter)

# FindMPI trusts what it found last time, even if that MPI has been removed since.
if(MPI_CXX_HEADER_DIR AND NOT EXISTS ${MPI_CXX_HEADER_DIR}/mpi.h)
  get_cmake_property(stale CACHE_VARIABLES)
  list(FILTER stale INCLUDE REGEX "^MPI")
  if(EXISTS "${MPI_CXX_COMPILER}")
    list(REMOVE_ITEM stale MPI_CXX_COMPILER)  # The user may just have named another.
  endif()
  foreach(variable IN LISTS stale)
    unset(${variable} CACHE)
  endforeach()
endif()
if(ASCENDTOOL_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  # FindMPI makes its target even when it finds nothing, so the target says nothing about MPI.
  set(ASCENDTOOL_HAS_MPI ${MPI_CXX_FOUND})
  if(NOT ASCENDTOOL_MPI MATCHES "^(AUTO|Auto|auto)$")
    require("MPI, for -DASCENDTOOL_MPI=${ASCENDTOOL_MPI}" libopenmpi-dev ASCENDTOOL_HAS_MPI)
  endif()
endif()

if(ASCENDTOOL_TESTS)
  find_package(GTest QUIET)
  require("GoogleTest with GoogleMock, for the tests" "libgtest-dev libgmock-dev" TARGET GTest::gmock_main)
  # Only the benchmark of the kernel needs it.
  find_package(benchmark QUIET)
endif()

if(missing_dependencies)
  message(FATAL_ERROR "ascendtool needs these, and CMake did not find them:${missing_dependencies}\n"
                      "Install them, or name their folder in CMAKE_PREFIX_PATH. See docs/install.md.")
endif()
if(NOT ASCENDTOOL_HAS_MPI)
  message(STATUS "Building without MPI: --mpi will be refused")
endif()
if(NOT XLSXWRITER_FOUND)
  message(STATUS "Building without libxlsxwriter: --xlsx will be refused")
endif()

add_library(protozero INTERFACE IMPORTED)
target_include_directories(protozero INTERFACE ${PROTOZERO_INCLUDE_DIR})
# Newer CMake deprecates the old name.
if(TARGET SQLite3::SQLite3)
  set(SQLITE_TARGET SQLite3::SQLite3)
else()
  set(SQLITE_TARGET SQLite::SQLite3)
endif()
# yaml-cpp's target has had a namespace only since 0.8.
if(TARGET yaml-cpp::yaml-cpp)
  set(YAML_TARGET yaml-cpp::yaml-cpp)
else()
  set(YAML_TARGET yaml-cpp)
endif()
