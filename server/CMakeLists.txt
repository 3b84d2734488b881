# The service apart from any transport. The CLI runs it too.
file(GLOB sources CONFIGURE_DEPENDS *.cc watch/*.cc)
add_library(bracket_service STATIC ${sources})
target_link_libraries(bracket_service PUBLIC bracket_solver bracket_messages)

file(GLOB sources CONFIGURE_DEPENDS transport/*.cc)
add_library(bracket_transport STATIC ${sources})
target_link_libraries(bracket_transport
  PUBLIC bracket_service
  PRIVATE bracket_stubs gRPC::grpc++_reflection PkgConfig::httplib)

# For users of command_line.h.
add_library(bracket_command_line INTERFACE)
target_link_libraries(bracket_command_line INTERFACE CLI11::CLI11)
target_compile_definitions(bracket_command_line INTERFACE BRACKET_VERSION="${PROJECT_VERSION}")

add_executable(bracketd daemon/main.cc)
target_link_libraries(bracketd PRIVATE bracket_solver bracket_transport bracket_command_line)
