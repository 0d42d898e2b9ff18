# The benchmarks of whole commands are Python scripts, and need no build.

add_executable(kernel_bench kernel_bench.cpp)
target_link_libraries(kernel_bench PRIVATE ascendtool_internal benchmark::benchmark Eigen3::Eigen)
set_target_properties(kernel_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
