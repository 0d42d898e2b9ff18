if(TARGET PkgConfig::XLSXWRITER)
  set(xlsx_target PkgConfig::XLSXWRITER)
  set_source_files_properties(accuracy/report/modules/workbook.cpp PROPERTIES
                              COMPILE_DEFINITIONS ASCENDTOOL_HAS_XLSX)
endif()

add_library(ascendtool_core STATIC)
add_library(ascendtool::core ALIAS ascendtool_core)
set_target_properties(ascendtool_core PROPERTIES EXPORT_NAME core LINKER_LANGUAGE CXX)
target_compile_features(ascendtool_core PUBLIC cxx_std_20)
target_include_directories(ascendtool_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ascendtool_core PRIVATE Threads::Threads fmt::fmt hwy::hwy simdjson::simdjson
                                              ${YAML_TARGET} PkgConfig::MINIZIP ${xlsx_target}
                                              ${SQLITE_TARGET} PkgConfig::ZSTD ${HTTPLIB_TARGET})

# The library with the headers of src/, which are no promise: for the binary, the tests and the benchmark.
add_library(ascendtool_internal INTERFACE)
target_include_directories(ascendtool_internal INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(ascendtool_internal INTERFACE ascendtool_core fmt::fmt)

# An edit of any include must be checked, so this runs with the build and not only with its configuration.
file(GLOB_RECURSE checked_files CONFIGURE_DEPENDS accuracy/* base/* fusion/* model/* profile/* tensor/*)
set(check_includes ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
add_custom_command(OUTPUT includes_checked
                   COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${CMAKE_CURRENT_SOURCE_DIR} -P ${check_includes}
                   COMMAND ${CMAKE_COMMAND} -E touch includes_checked
                   DEPENDS ${checked_files} ${check_includes}
                   COMMENT "Checking that includes run one way")
# Nothing depends on the check, since that would delay the compilers.
add_custom_target(check_includes ALL DEPENDS includes_checked)

# Highway includes these files again for each instruction set, which works only if they are compiled alone.
set_source_files_properties(accuracy/metrics/kernel.cpp accuracy/replay/core/matrix_kernel.cpp
                            tensor/tile_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Code that mostly plans and prints takes a third longer to compile at -O3, and the benchmarks show no gain from that.
set(quick_to_compile $<$<CONFIG:Release>:-O2>)
# A trace's import runs in a few short functions, and its time varied by 5% with where the linker put them.
set(aligned -falign-functions=64)

ascendtool_module(base OPTIONS ${aligned} LIBRARIES simdjson::simdjson ${YAML_TARGET} PkgConfig::MINIZIP)
ascendtool_module(tensor LIBRARIES Eigen3::Eigen hwy::hwy)
ascendtool_module(model LIBRARIES protozero simdjson::simdjson)

ascendtool_module(accuracy/dump LIBRARIES PkgConfig::MINIZIP protozero simdjson::simdjson)
ascendtool_module(accuracy/metrics LIBRARIES Eigen3::Eigen hwy::hwy)
ascendtool_module(accuracy/replay LIBRARIES Eigen3::Eigen hwy::hwy BATCHES accuracy/replay/core)
ascendtool_module(accuracy/mapping OPTIONS ${quick_to_compile} LIBRARIES simdjson::simdjson)
ascendtool_module(accuracy/report OPTIONS ${quick_to_compile} LIBRARIES ${xlsx_target})
ascendtool_embed(accuracy/report graph_html web/dist/graph.html)
ascendtool_embed(accuracy/report report_html web/dist/report.html)
ascendtool_module(accuracy OPTIONS ${quick_to_compile} LIBRARIES simdjson::simdjson
                  BATCHES accuracy/convert accuracy/plugin)
ascendtool_embed(accuracy plugin_host accuracy/plugin/host.py)

ascendtool_module(fusion/report OPTIONS ${quick_to_compile})
ascendtool_embed(fusion/report advice_html web/dist/advice.html)
ascendtool_module(fusion)

ascendtool_module(profile/advice OPTIONS ${quick_to_compile})
ascendtool_module(profile/scan)
ascendtool_module(profile/cost OPTIONS ${quick_to_compile})
ascendtool_module(profile/report OPTIONS ${quick_to_compile})
ascendtool_module(profile/viewer/server OPTIONS ${quick_to_compile} LIBRARIES ${HTTPLIB_TARGET})
ascendtool_embed(profile/viewer/server viewer_html web/dist/viewer.html)
ascendtool_module(profile OPTIONS ${aligned} LIBRARIES ${SQLITE_TARGET} PkgConfig::ZSTD
                  BATCHES profile/read profile/viewer)
