find_package(GTest CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)

add_subdirectory(lib)
if(BRACKET_SERVICE)
  add_subdirectory(server)
  add_subdirectory(client)
  add_subdirectory(soak)
endif()
add_subdirectory(bench)
add_subdirectory(fuzz)

# install/ builds the examples as their users do. This target only shows them to the linter.
if(BRACKET_SERVICE)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*/*.cc)
  add_library(bracket_examples OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(bracket_examples PRIVATE bracket::client bracket::solver PkgConfig::httplib)
endif()
