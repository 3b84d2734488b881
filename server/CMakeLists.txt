# The service apart from any transport. The CLI runs it too.
file(GLOB sources CONFIGURE_DEPENDS *.cc watch/*.cc)
add_library(bracket_service STATIC ${sources})
target_link_libraries(bracket_service PUBLIC bracket_solver bracket_messages)
set_source_files_properties(service.cc PROPERTIES COMPILE_DEFINITIONS BRACKET_VERSION="${PROJECT_VERSION}")
set_source_files_properties(digest.cc PROPERTIES COMPILE_OPTIONS -O2)

file(GLOB sources CONFIGURE_DEPENDS transport/*.cc)
add_library(bracket_transport STATIC ${sources})
target_link_libraries(bracket_transport
  PUBLIC bracket_service
  PRIVATE bracket_stubs gRPC::grpc++_reflection)

find_package(OpenSSL REQUIRED)
add_subdirectory(dashboard)
add_subdirectory(http)

# Metrics and the log, which the CLI does without.
find_package(spdlog CONFIG REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
file(GLOB sources CONFIGURE_DEPENDS monitor/*.cc)
add_library(bracket_monitor STATIC ${sources})
target_link_libraries(bracket_monitor
  PUBLIC bracket_service
  PRIVATE spdlog::spdlog PkgConfig::prometheus absl::time)

# For users of command_line.h.
add_library(bracket_command_line INTERFACE)
target_link_libraries(bracket_command_line INTERFACE CLI11::CLI11)
target_compile_definitions(bracket_command_line INTERFACE BRACKET_VERSION="${PROJECT_VERSION}")

file(GLOB sources CONFIGURE_DEPENDS daemon/*.cc)
add_executable(bracketd ${sources})
target_link_libraries(bracketd PRIVATE bracket_solver bracket_transport bracket_http bracket_monitor
  bracket_command_line gRPC::gpr absl::synchronization)
