add_library(bracket_test_server STATIC test_server.cc)
target_link_libraries(bracket_test_server
  PUBLIC bracket_transport bracket_http bracket_client bracket_test_process PkgConfig::httplib)

add_library(bracket_server_process STATIC server_process.cc)
target_link_libraries(bracket_server_process PUBLIC bracket_solver bracket_stubs)
target_compile_definitions(bracket_server_process
  PRIVATE BRACKET_SERVER_PROGRAM="$<TARGET_FILE:bracketd>")
target_compile_options(bracket_server_process PRIVATE -O0)
add_dependencies(bracket_server_process bracketd)

file(GLOB sources CONFIGURE_DEPENDS *_test.cc)
file(GLOB thread_sources CONFIGURE_DEPENDS threads/*_test.cc)
add_executable(server_tests ${sources} ${thread_sources})
target_link_libraries(server_tests
  PRIVATE bracket_test_server bracket_test_support bracket_server_process bracket_test_process
  PkgConfig::httplib GTest::gmock_main)
target_precompile_headers(server_tests PRIVATE <gmock/gmock.h> <bracket/v1/bracket.pb.h>)
target_compile_options(server_tests PRIVATE -O0)
target_compile_options(bracket_test_server PRIVATE -O0)
add_test(NAME server COMMAND server_tests)
set_tests_properties(server PROPERTIES TIMEOUT 600)

# threads/ again, under ThreadSanitizer and without gRPC, in which it sees races that are none. Only
# the code that threads share is compiled for it; the rest comes from the ordinary library.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  set(shared_code lib/runtime/*.cc lib/solve/board.cc server/active_calls.cc server/registry.cc
    server/scheduler.cc server/watch/*.cc)
  list(TRANSFORM shared_code PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB shared_code CONFIGURE_DEPENDS ${shared_code})
  add_executable(thread_tests EXCLUDE_FROM_ALL ${thread_sources} ${shared_code})
  # The linter sees these sources in their own targets.
  set_target_properties(thread_tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(thread_tests PRIVATE -fsanitize=thread -O0 -g1)
  target_link_options(thread_tests PRIVATE -fsanitize=thread)
  target_link_libraries(thread_tests PRIVATE bracket_solver bracket_messages GTest::gmock_main)
endif()
