# The targets of Dependencies.cmake for a binary without shared libraries, from what
# tools/release/fetch_libraries.sh has unpacked.

enable_language(C)
set(CMAKE_C_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
find_package(Threads REQUIRED)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(debian_architecture arm64)
  # The kernels of openEuler and Kylin have pages of 64 KiB.
  add_link_options(LINKER:-z,max-page-size=65536,-z,common-page-size=65536)
else()
  set(debian_architecture amd64)
endif()
set(static_root ${PROJECT_SOURCE_DIR}/build/libraries/${debian_architecture})
if(NOT EXISTS ${static_root}/complete)
  message(FATAL_ERROR "A static build needs its libraries: run tools/release/fetch_libraries.sh ${debian_architecture}")
endif()

add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(-static LINKER:--gc-sections)
include_directories(SYSTEM ${static_root}/usr/include)

# unpacked_library(TARGET [ARCHIVE...]): from a -dev package. Without an archive, it is only headers.
function(unpacked_library target)
  add_library(${target} INTERFACE IMPORTED)
  list(TRANSFORM ARGN PREPEND ${static_root}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/)
  target_link_libraries(${target} INTERFACE ${ARGN})
endfunction()

# compiled_library(TARGET PACKAGE INCLUDE folders... SOURCES patterns...): Debian has no archive of these.
function(compiled_library target package)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "INCLUDE;SOURCES")
  list(TRANSFORM arg_INCLUDE PREPEND ${static_root}/source/${package}/)
  list(TRANSFORM arg_SOURCES PREPEND ${static_root}/source/${package}/)
  file(GLOB sources ${arg_SOURCES})
  add_library(${package} STATIC ${sources})
  add_library(${target} ALIAS ${package})
  target_include_directories(${package} SYSTEM PUBLIC ${arg_INCLUDE})
  target_compile_options(${package} PRIVATE -w)
endfunction()

set(SQLITE_TARGET SQLite::SQLite3)
unpacked_library(${SQLITE_TARGET} libsqlite3.a)
unpacked_library(PkgConfig::MINIZIP libminizip.a libz.a)
unpacked_library(PkgConfig::ZSTD libzstd.a)
unpacked_library(yaml-cpp::yaml-cpp libyaml-cpp.a)
set(YAML_TARGET yaml-cpp::yaml-cpp)
unpacked_library(GTest::gmock libgmock.a libgtest.a)
unpacked_library(GTest::gmock_main libgmock_main.a libgmock.a libgtest.a)
unpacked_library(CLI11::CLI11)
unpacked_library(nlohmann_json::nlohmann_json)
unpacked_library(protozero)
unpacked_library(Eigen3::Eigen)
target_include_directories(Eigen3::Eigen INTERFACE ${static_root}/usr/include/eigen3)
unpacked_library(spdlog::spdlog)
target_compile_definitions(spdlog::spdlog INTERFACE SPDLOG_FMT_EXTERNAL)
# Debian splits this header into a header and a library, so it comes from the source.
unpacked_library(httplib::httplib)
target_include_directories(httplib::httplib INTERFACE ${static_root}/source/cpp-httplib)
target_compile_definitions(httplib::httplib INTERFACE CPPHTTPLIB_USE_POLL)
set(HTTPLIB_TARGET httplib::httplib)

compiled_library(fmt::fmt fmtlib INCLUDE include SOURCES src/format.cc)
compiled_library(hwy::hwy highway INCLUDE . SOURCES hwy/aligned_allocator.cc hwy/per_target.cc hwy/targets.cc)
compiled_library(simdjson::simdjson simdjson INCLUDE include src SOURCES src/simdjson.cpp)
target_compile_definitions(simdjson PUBLIC SIMDJSON_THREADS_ENABLED=1)
compiled_library(PkgConfig::XLSXWRITER libxlsxwriter INCLUDE include
                 SOURCES src/*.c third_party/md5/md5.c third_party/tmpfileplus/tmpfileplus.c)
target_compile_definitions(libxlsxwriter PRIVATE USE_SYSTEM_MINIZIP)
target_link_libraries(libxlsxwriter PRIVATE PkgConfig::MINIZIP)
