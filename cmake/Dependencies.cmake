# Libraries come from the system. tools/packages.sh names their Debian packages.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(PkgConfig REQUIRED)
# Debian describes it to pkg-config alone, and conda-forge to CMake alone.
pkg_check_modules(HTTPLIB IMPORTED_TARGET cpp-httplib)
if(HTTPLIB_FOUND)
  set(HTTPLIB_TARGET PkgConfig::HTTPLIB)
else()
  find_package(httplib REQUIRED)
  set(HTTPLIB_TARGET httplib::httplib)
endif()
pkg_check_modules(MINIZIP REQUIRED IMPORTED_TARGET minizip zlib)
# Not every distribution has it, and only --xlsx needs it.
pkg_check_modules(XLSXWRITER IMPORTED_TARGET xlsxwriter)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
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

# Header-only, or used by the binary alone: programs that link the library do not need these.
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
add_library(protozero INTERFACE IMPORTED)
target_include_directories(protozero INTERFACE ${PROTOZERO_INCLUDE_DIR})

set(MPI_CXX_SKIP_MPICXX ON)
if(ASCENDTOOL_MPI STREQUAL "AUTO")
  find_package(MPI COMPONENTS CXX)
elseif(ASCENDTOOL_MPI)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()

if(ASCENDTOOL_TESTS)
  find_package(GTest REQUIRED)
endif()
