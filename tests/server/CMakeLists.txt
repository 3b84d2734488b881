add_library(bracket_test_server STATIC test_server.cc)
target_link_libraries(bracket_test_server PUBLIC bracket_transport bracket_client)

file(GLOB sources CONFIGURE_DEPENDS *_test.cc)
add_executable(server_tests ${sources})
target_link_libraries(server_tests
  PRIVATE bracket_test_server bracket_test_support bracket_stubs GTest::gmock_main)
target_precompile_headers(server_tests PRIVATE <gmock/gmock.h> <bracket/v1/bracket.pb.h>)
target_compile_options(server_tests PRIVATE -O0)
target_compile_options(bracket_test_server PRIVATE -O0)
add_test(NAME server COMMAND server_tests)
set_tests_properties(server PROPERTIES TIMEOUT 600)
