# find_package(bracket [COMPONENTS client solver]) defines bracket::client and bracket::solver. It
# looks only for what the named components need. Naming none means all that are installed.
include(CMakeFindDependencyMacro)

set(_bracket ${CMAKE_FIND_PACKAGE_NAME})
set(_bracket_found "")
foreach(_bracket_part client solver)
  if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/bracket-${_bracket_part}.cmake AND
     (NOT ${_bracket}_FIND_COMPONENTS OR _bracket_part IN_LIST ${_bracket}_FIND_COMPONENTS))
    list(APPEND _bracket_found ${_bracket_part})
  endif()
endforeach()
foreach(_bracket_part ${${_bracket}_FIND_COMPONENTS})
  if(${_bracket}_FIND_REQUIRED_${_bracket_part} AND NOT _bracket_part IN_LIST _bracket_found)
    set(${_bracket}_FOUND FALSE)
    set(${_bracket}_NOT_FOUND_MESSAGE
      "The component ${_bracket_part} is not installed. Bracket's components are client and solver.")
    return()
  endif()
endforeach()

find_dependency(Threads)
find_dependency(absl CONFIG)
if("client" IN_LIST _bracket_found)
  find_dependency(Protobuf)
  find_dependency(gRPC CONFIG)
endif()
if("solver" IN_LIST _bracket_found)
  find_dependency(FastFloat CONFIG)
  find_dependency(hwy CONFIG)
  find_dependency(LibLZMA)
  find_dependency(pugixml CONFIG)
  find_dependency(ZLIB)
endif()

foreach(_bracket_part ${_bracket_found})
  include(${CMAKE_CURRENT_LIST_DIR}/bracket-${_bracket_part}.cmake)
  set(${_bracket}_${_bracket_part}_FOUND TRUE)
endforeach()
