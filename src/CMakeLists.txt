if(TARGET PkgConfig::XLSXWRITER)
  set(xlsx_target PkgConfig::XLSXWRITER)
  set_source_files_properties(report/modules/workbook.cpp PROPERTIES COMPILE_DEFINITIONS ASCENDTOOL_HAS_XLSX)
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

# Highway includes these files again for each instruction set, which works only if they are compiled alone.
set_source_files_properties(metrics/kernel.cpp tensor/tile_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

ascendtool_module(base FLOOR 1 LIBRARIES nlohmann_json::nlohmann_json simdjson::simdjson ${YAML_TARGET})
ascendtool_embed(base gb18030_pairs base/gb18030.bin)
ascendtool_module(tensor FLOOR 2 USES base LIBRARIES Eigen3::Eigen hwy::hwy)
ascendtool_module(metrics FLOOR 3 USES base tensor LIBRARIES Eigen3::Eigen hwy::hwy)
ascendtool_module(graph FLOOR 3 USES base LIBRARIES protozero simdjson::simdjson)
ascendtool_module(profile FLOOR 3 USES base LIBRARIES ${SQLITE_TARGET} PkgConfig::ZSTD
                  BATCHES profile/read profile/view)
set_source_files_properties(profile/read/fingerprint.cpp PROPERTIES
                            COMPILE_DEFINITIONS ASCENDTOOL_VERSION="${PROJECT_VERSION}")
ascendtool_module(dump FLOOR 3 USES base tensor LIBRARIES PkgConfig::MINIZIP protozero simdjson::simdjson)
ascendtool_module(mapping FLOOR 4 USES base tensor graph dump)
ascendtool_module(fusion FLOOR 4 USES base graph profile)
ascendtool_module(plugin FLOOR 4 USES base tensor dump LIBRARIES nlohmann_json::nlohmann_json)
ascendtool_embed(plugin plugin_host plugin/host.py)
ascendtool_module(compare FLOOR 5 USES base tensor metrics graph dump mapping plugin LIBRARIES simdjson::simdjson)
ascendtool_module(convert FLOOR 5 USES base tensor metrics graph dump fusion plugin
                  LIBRARIES nlohmann_json::nlohmann_json)
ascendtool_module(report FLOOR 6 USES base tensor metrics graph profile dump fusion compare convert mapping
                  LIBRARIES nlohmann_json::nlohmann_json PkgConfig::MINIZIP ${xlsx_target})
ascendtool_embed(report advice_html web/dist/advice.html)
ascendtool_embed(report graph_html web/dist/graph.html)
ascendtool_embed(report report_html web/dist/report.html)
target_compile_definitions(ascendtool_report PRIVATE ASCENDTOOL_VERSION="${PROJECT_VERSION}")
ascendtool_module(server FLOOR 7 USES base profile report LIBRARIES nlohmann_json::nlohmann_json ${HTTPLIB_TARGET})
ascendtool_embed(server viewer_html web/dist/viewer.html)
target_compile_definitions(ascendtool_server PRIVATE ASCENDTOOL_VERSION="${PROJECT_VERSION}")

# These mostly plan and print. -O3 takes a third longer to compile, and the benchmarks show no gain from it here.
foreach(module mapping plugin compare convert report server)
  target_compile_options(ascendtool_${module} PRIVATE $<$<CONFIG:Release>:-O2>)
endforeach()
# A trace's import runs in a few short functions, and its time varied by 5% with where the linker put them.
foreach(module base profile)
  target_compile_options(ascendtool_${module} PRIVATE -falign-functions=64)
endforeach()
