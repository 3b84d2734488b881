# The client library. It links no solver code.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(bracket_client STATIC ${sources})
target_include_directories(bracket_client PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(bracket_client
  PUBLIC bracket_messages absl::status absl::statusor
  PRIVATE bracket_stubs absl::strings)

if(NOT BRACKET_SERVICE)
  return()
endif()

# Shared, unlike the libraries below: its licence is the LGPL, and it loads in no time.
find_library(BRACKET_CSV_LIBRARY csv REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.cc)
list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
add_library(bracket_cli STATIC ${sources})
target_link_libraries(bracket_cli
  PUBLIC bracket_client bracket_service ${BRACKET_CSV_LIBRARY}
  PRIVATE bracket_command_line)

add_executable(bracket cli/main.cc)

# Loading gRPC and its dependencies as shared libraries takes 10 ms, longer than many queries, so
# the CLI takes them from Debian's archives. Named first, these leave the shared ones unneeded; that
# relies on mold, which searches archives in any order.
if(BRACKET_MOLD AND CMAKE_BUILD_TYPE STREQUAL "Release")
  cmake_path(GET Protobuf_LIBRARY PARENT_PATH folder)
  set(archives grpc++ grpc gpr upb address_sorting re2 cares ssl crypto protobuf z)
  list(TRANSFORM archives REPLACE ".+" "${folder}/lib\\0.a")
  file(GLOB abseil_archives ${folder}/libabsl_*.a)
  target_link_libraries(bracket PRIVATE ${archives} ${abseil_archives})
  target_link_options(bracket PRIVATE -no-pie LINKER:--gc-sections)
endif()
# The first copy of a template is the one that is linked, and the solver's are fully optimised.
target_link_libraries(bracket PRIVATE bracket_solver bracket_cli)
