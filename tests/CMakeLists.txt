include(GoogleTest)

# Every .cpp below this folder is part of one executable, so adding a test is adding a file.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(package/|fuzz/fuzzer_main)")
if(NOT ASCENDTOOL_HAS_MPI)
  list(REMOVE_ITEM sources cli/mpi_test.cpp)
endif()
# Under an emulator, only what depends on the processor or the size of its pages is worth the time.
if(CMAKE_CROSSCOMPILING)
  list(FILTER sources INCLUDE REGEX "^(accuracy/metrics/|tensor/|support/|base/mapped_range_test)")
endif()
set(test_sources ${sources})
list(FILTER test_sources INCLUDE REGEX "_test\\.cpp$")
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")

add_library(ascendtool_test_support OBJECT ${sources})
ascendtool_unity_build(ascendtool_test_support support)
target_include_directories(ascendtool_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ascendtool_test_support PUBLIC ascendtool_internal GTest::gmock hwy::hwy
                                                     nlohmann_json::nlohmann_json protozero)

add_executable(ascendtool_tests ${test_sources})
list(TRANSFORM test_sources REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
ascendtool_unity_build(ascendtool_tests ${folders})
add_dependencies(ascendtool_tests ascendtool)
target_link_libraries(ascendtool_tests PRIVATE ascendtool_test_support GTest::gmock_main ${HTTPLIB_TARGET})

# Optimising GoogleTest's macros takes far longer than running them. Making large inputs is worth a little.
target_compile_options(ascendtool_tests PRIVATE -O0)
target_compile_options(ascendtool_test_support PRIVATE -O1)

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
if(NOT ASCENDTOOL_STATIC)
  add_test(NAME Package.NamesEveryMissingLibrary
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/missing_dependencies.sh ${CMAKE_COMMAND}
                   -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
endif()
add_test(NAME Package.ChecksThatIncludesRunOneWay
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check_includes.sh ${CMAKE_COMMAND})
