# The fuzzer has only the modules with parsers, and those that use what they read.
add_executable(ascendtool_fuzzer fuzzer_main.cpp seeds.cpp targets.cpp ../convert/op_debug_files.cpp
                                 ../tensor/encoding.cpp)
foreach(part framework_dumps message model_files paths scratch tensor_files)
  target_sources(ascendtool_fuzzer PRIVATE ../support/${part}.cpp)
endforeach()
foreach(module base tensor metrics graph profile dump mapping fusion)
  target_link_libraries(ascendtool_fuzzer PRIVATE ascendtool_${module})
endforeach()
target_include_directories(ascendtool_fuzzer PRIVATE .. ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(ascendtool_fuzzer PRIVATE ASCENDTOOL_BINARY="" ASCENDTOOL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(ascendtool_fuzzer PRIVATE nlohmann_json::nlohmann_json protozero)
target_link_options(ascendtool_fuzzer PRIVATE -fsanitize=fuzzer)
