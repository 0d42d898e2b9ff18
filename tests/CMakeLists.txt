include(GoogleTest)

# Every .cpp below this folder is part of one executable, so adding a test is adding a file.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER test_sources EXCLUDE REGEX "^(package/|fuzz/fuzzer_main)")
if(NOT TARGET MPI::MPI_CXX)
  list(REMOVE_ITEM test_sources cli/mpi_test.cpp)
endif()
# Under an emulator, only what depends on the processor or the size of its pages is worth the time.
if(CMAKE_CROSSCOMPILING)
  list(FILTER test_sources INCLUDE REGEX "^(metrics/|tensor/|support/|base/mapped_range_test)")
endif()

add_executable(ascendtool_tests ${test_sources})
add_dependencies(ascendtool_tests ascendtool)
target_include_directories(ascendtool_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ascendtool_tests PRIVATE ascendtool_internal GTest::gmock GTest::gmock_main hwy::hwy
                                               nlohmann_json::nlohmann_json protozero)

# Optimising GoogleTest's macros takes far longer than running them. Making large inputs is worth a little.
target_compile_options(ascendtool_tests PRIVATE -O1)
list(FILTER test_sources INCLUDE REGEX "_test\\.cpp$")
set_source_files_properties(${test_sources} PROPERTIES COMPILE_OPTIONS -O0)

# httplib's header must be read with the options that its library was built with.
set_property(SOURCE cli/profile_view_test.cpp APPEND PROPERTY COMPILE_OPTIONS ${HTTPLIB_CFLAGS})
set_property(SOURCE cli/profile_view_test.cpp APPEND PROPERTY COMPILE_DEFINITIONS
             $<TARGET_PROPERTY:${HTTPLIB_TARGET},INTERFACE_COMPILE_DEFINITIONS>)

# Absolute paths stay in one file: every other object is then the same in any clone, and ccache reuses it.
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "ASCENDTOOL_BINARY=\"$<TARGET_FILE:ascendtool>\";ASCENDTOOL_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

gtest_discover_tests(ascendtool_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                     PROPERTIES TIMEOUT 600)

# A program outside could link a sanitized library only if it were built the same way.
if(NOT CMAKE_BUILD_TYPE MATCHES "^(Sanitize|Threads)$" AND NOT ASCENDTOOL_STATIC)
  add_test(NAME Package.ServesAnOutsideProject
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/run.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR}
                   -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
endif()
