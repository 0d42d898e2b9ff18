# ascendtool_module(FOLDER [OPTIONS flags...] [LIBRARIES targets...] [BATCHES folders...])
#
# Builds a folder of src/ as an object library, which is compiled as one batch. Sub-folders belong to it, unless they
# were declared as modules before it. BATCHES splits a module that would take over half a minute.
function(ascendtool_module folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OPTIONS;LIBRARIES;BATCHES")
  string(MAKE_C_IDENTIFIER ascendtool_${folder} target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
  get_property(taken DIRECTORY PROPERTY ASCENDTOOL_SOURCES)
  list(REMOVE_ITEM sources ${taken})
  set_property(DIRECTORY APPEND PROPERTY ASCENDTOOL_SOURCES ${sources})

  add_library(${target} OBJECT ${sources})
  ascendtool_unity_build(${target} ${arg_BATCHES})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${target} PRIVATE ASCENDTOOL_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE ${arg_OPTIONS})
  target_link_libraries(${target} PRIVATE fmt::fmt nlohmann_json::nlohmann_json ${arg_LIBRARIES})
  target_sources(ascendtool_core PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# Gives the module of FOLDER `std::string_view ascendtool::embedded::FUNCTION()`, which returns the bytes of a file.
function(ascendtool_embed folder function file)
  string(MAKE_C_IDENTIFIER ascendtool_${folder} target)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${function}.cpp)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${source} @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${path})
  target_sources(${target} PRIVATE ${source})
endfunction()
