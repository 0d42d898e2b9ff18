include(CMakeFindDependencyMacro)

# ascendtool::core is a static library, so its user links what it links.
find_dependency(Threads)
find_dependency(fmt)
find_dependency(hwy)
find_dependency(simdjson)
find_dependency(SQLite3)
find_dependency(yaml-cpp)
find_dependency(PkgConfig)
pkg_check_modules(HTTPLIB QUIET IMPORTED_TARGET cpp-httplib)
if(NOT HTTPLIB_FOUND)
  find_dependency(httplib)
endif()
pkg_check_modules(MINIZIP REQUIRED QUIET IMPORTED_TARGET minizip zlib)
pkg_check_modules(XLSXWRITER QUIET IMPORTED_TARGET xlsxwriter)
pkg_check_modules(ZSTD REQUIRED QUIET IMPORTED_TARGET libzstd)

include(${CMAKE_CURRENT_LIST_DIR}/ascendtoolTargets.cmake)
