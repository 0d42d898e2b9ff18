file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources mpi_transport.cpp)
set(commit_source ${CMAKE_CURRENT_BINARY_DIR}/commit.cpp)
add_custom_target(ascendtool_commit BYPRODUCTS ${commit_source}
                  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_source}
                          -P ${PROJECT_SOURCE_DIR}/cmake/WriteCommit.cmake VERBATIM)

add_executable(ascendtool ${sources})
ascendtool_unity_build(ascendtool)
# Nothing here runs often, and inlining all of CLI11 is slow to compile.
target_compile_options(ascendtool PRIVATE $<$<CONFIG:Release>:-O2 -fno-inline-functions>)
target_sources(ascendtool PRIVATE ${commit_source})
add_dependencies(ascendtool ascendtool_commit)
target_link_libraries(ascendtool PRIVATE ascendtool_internal CLI11::CLI11 spdlog::spdlog)
target_compile_definitions(ascendtool PRIVATE ASCENDTOOL_VERSION="${PROJECT_VERSION}"
                                              ASCENDTOOL_HAS_MPI=$<BOOL:${ASCENDTOOL_HAS_MPI}>)
set_target_properties(ascendtool PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Only the binary knows MPI, so programs that link the library do not need it.
if(ASCENDTOOL_HAS_MPI)
  target_sources(ascendtool PRIVATE mpi_transport.cpp)
  target_link_libraries(ascendtool PRIVATE MPI::MPI_CXX)
endif()

# The binary prints its own manual page and completions, which are installed in the folders listed after `name`.
# They are written with the binary, so that building only that target is enough for `cmake --install`.
function(ascendtool_generate kind name)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${kind}/${name})
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${kind})
  add_custom_command(TARGET ascendtool POST_BUILD BYPRODUCTS ${file}
                     COMMAND ascendtool --generate ${kind} > ${file} VERBATIM)
  foreach(destination IN LISTS ARGN)
    install(FILES ${file} DESTINATION ${destination})
  endforeach()
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  ascendtool_generate(man ascendtool.1 ${CMAKE_INSTALL_MANDIR}/man1)
  ascendtool_generate(bash ascendtool ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  # Below /usr, Debian's zsh looks only in the second.
  ascendtool_generate(zsh _ascendtool ${CMAKE_INSTALL_DATADIR}/zsh/site-functions
                      ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
endif()
