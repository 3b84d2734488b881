add_library(bracket_test_process STATIC process.cc)
target_link_libraries(bracket_test_process PUBLIC bracket_solver)
target_compile_definitions(bracket_test_process
  PRIVATE BRACKET_PROGRAM_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(bracket_test_process bracket bracketd)

file(GLOB sources CONFIGURE_DEPENDS *_test.cc)
add_executable(client_tests programs.cc ${sources})
target_link_libraries(client_tests
  PRIVATE bracket_test_process bracket_client bracket_service PkgConfig::httplib GTest::gmock_main)
target_compile_definitions(client_tests PRIVATE BRACKET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_precompile_headers(client_tests PRIVATE <gmock/gmock.h> <bracket/v1/bracket.pb.h>)
target_compile_options(client_tests PRIVATE -O0)
target_compile_options(bracket_test_process PRIVATE -O0)
add_test(NAME client COMMAND client_tests)
set_tests_properties(client PROPERTIES TIMEOUT 600)
