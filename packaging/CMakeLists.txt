# Two Debian packages, which `cpack` makes in the build folder: bracket and libbracket-dev.

# The service's files have absolute places, so a plain `cmake --install` leaves them out.
set(deb_only COMPONENT service EXCLUDE_FROM_ALL)
install(FILES bracket.service DESTINATION /lib/systemd/system ${deb_only})
install(FILES bracket.default DESTINATION /etc/default RENAME bracket ${deb_only})

# Code of these packages is compiled into the programs, so their notices have to travel with them.
set(notices "Bracket's programs contain code from the Debian packages whose notices follow.\n")
foreach(name libabsl-dev libarchive-dev libc-ares-dev libcli11-dev libfast-float-dev libgrpc++-dev
    libhwy-dev libjs-chart.js libprotobuf-dev libre2-dev libspdlog-dev libssl-dev libxxhash-dev
    zlib1g-dev)
  set(notice "Its notice was not on the machine that built this package.\n")
  if(EXISTS /usr/share/doc/${name}/copyright)
    file(READ /usr/share/doc/${name}/copyright notice)
  endif()
  string(APPEND notices "\n==== ${name} ====\n\n${notice}")
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/copyright "${notices}")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/bracket
  ${deb_only})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Bracket project" CACHE STRING "The packages' Maintainer field")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL programs service dev)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME bracket)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION science)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION
  "The gRPC server bracketd with its systemd unit, and the command line client.")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_DEPENDS passwd)
set(control_files conffiles postinst postrm prerm)
list(TRANSFORM control_files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/deb/)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_CONTROL_EXTRA ${control_files})
set(CPACK_DEBIAN_RUNTIME_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_DEV_PACKAGE_NAME libbracket-dev)
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEV_DESCRIPTION
  "The C++ client and solver libraries, their CMake package, and the proto file.")
# What cmake/bracket-config.cmake looks for, and what gRPC's own package then looks for.
string(JOIN ", " CPACK_DEBIAN_DEV_PACKAGE_DEPENDS
  libabsl-dev libarchive-dev libc-ares-dev libfast-float-dev libgrpc++-dev libhwy-dev liblzma-dev
  libprotobuf-dev libpugixml-dev libre2-dev libssl-dev pkg-config protobuf-compiler-grpc zlib1g-dev)

set(CPACK_COMPONENT_PROGRAMS_GROUP runtime)
set(CPACK_COMPONENT_SERVICE_GROUP runtime)
include(CPack)
