# Installs the programs (component `programs`), and the libraries with their headers and the CMake
# package (component `dev`).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/bracket)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/bracket)

# Installs bracket::NAME, and the further targets that it links, as one component of the package.
function(bracket_install_library name)
  set(targets bracket_${name} ${ARGN})
  foreach(target ${targets})
    string(REPLACE bracket_ "" export_name ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${export_name})
  endforeach()
  # The first is for "client/client.h" and "lib/...", the second for "bracket/v1/bracket.pb.h".
  install(TARGETS ${targets} EXPORT bracket-${name} ARCHIVE COMPONENT dev
    INCLUDES DESTINATION ${headers} ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT bracket-${name} NAMESPACE bracket:: DESTINATION ${package} COMPONENT dev)
endfunction()

if(BRACKET_SERVICE)
  install(TARGETS bracket bracketd RUNTIME COMPONENT programs)
endif()
if(BRACKET_SOLVER)
  bracket_install_library(solver)
  install(DIRECTORY lib DESTINATION ${headers} COMPONENT dev FILES_MATCHING PATTERN *.h)
endif()
if(BRACKET_CLIENT)
  bracket_install_library(client bracket_messages bracket_stubs)
  install(FILES client/client.h DESTINATION ${headers}/client COMPONENT dev)
  set(generated ${PROJECT_BINARY_DIR}/proto/bracket/v1/bracket)
  install(FILES proto/bracket/v1/bracket.proto ${generated}.pb.h ${generated}.grpc.pb.h
    DESTINATION ${headers}/v1 COMPONENT dev)
endif()

set(version_file ${PROJECT_BINARY_DIR}/bracket-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMinorVersion)
install(FILES cmake/bracket-config.cmake ${version_file} DESTINATION ${package} COMPONENT dev)
