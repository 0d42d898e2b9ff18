# `cpack` in the build folder makes a .tar.gz, and where dpkg is at hand a .deb.

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "ascendtool maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Compares device dumps with golden tensors, shows two frameworks' models side
by side, finds missed operator fusions, and imports and shows profiles.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

if(ASCENDTOOL_STATIC)
  set(CPACK_PACKAGE_NAME ascendtool-static)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${debian_architecture})
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS ascendtool)
else()
  set(CPACK_PACKAGE_NAME ascendtool)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # What a program that links ascendtool::core needs.
  set(suggested libcpp-httplib-dev libfmt-dev libhwy-dev libminizip-dev libsimdjson-dev libsqlite3-dev
                libxlsxwriter-dev libyaml-cpp-dev libzstd-dev pkg-config zlib1g-dev)
  list(JOIN suggested ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
  if(ASCENDTOOL_HAS_MPI)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
  endif()
endif()
set(CPACK_PACKAGE_FILE_NAME ${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})

include(CPack)
