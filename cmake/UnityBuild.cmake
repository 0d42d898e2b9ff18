# ascendtool_unity_build(TARGET [FOLDER...])
#
# Compiles the target's sources as one translation unit, and those below each FOLDER as another.
#
# A file compiled alone spends most of its time on the same headers and templates as its neighbours. Batches follow
# folders and not a fixed size, so that a new file never moves other files into another batch. The price is that
# names in anonymous namespaces must be unique within a batch.
function(ascendtool_unity_build target)
  set_target_properties(${target} PROPERTIES
                        UNITY_BUILD ${ASCENDTOOL_UNITY_BUILD} UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  # GCC stops inlining once a large translation unit has grown by 40%, which made a trace's import 10% slower.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=1000>)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    set(batch ${target})
    foreach(folder IN LISTS ARGN)
      cmake_path(IS_PREFIX folder ${source} is_inside)
      if(is_inside)
        string(MAKE_C_IDENTIFIER ${target}_${folder} batch)
      endif()
    endforeach()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${batch})
  endforeach()
endfunction()
