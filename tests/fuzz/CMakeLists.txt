add_executable(ascendtool_fuzzer fuzzer_main.cpp seeds.cpp targets.cpp ../accuracy/convert/op_debug_files.cpp
                                 ../tensor/encoding.cpp)
foreach(part container_files framework_dumps message model_files paths scratch tensor_files)
  target_sources(ascendtool_fuzzer PRIVATE ../support/${part}.cpp)
endforeach()
target_include_directories(ascendtool_fuzzer PRIVATE ..)
target_compile_definitions(ascendtool_fuzzer PRIVATE ASCENDTOOL_BINARY="" ASCENDTOOL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(ascendtool_fuzzer PRIVATE ascendtool_internal nlohmann_json::nlohmann_json protozero)
target_link_options(ascendtool_fuzzer PRIVATE -fsanitize=fuzzer)
