find_package(GTest CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)

add_subdirectory(lib)
if(BRACKET_SERVICE)
  add_subdirectory(server)
  add_subdirectory(client)
endif()
add_subdirectory(bench)
