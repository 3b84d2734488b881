file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(lib_tests ${sources})
target_link_libraries(lib_tests PRIVATE bracket_solver hwy::hwy GTest::gmock_main)
target_compile_definitions(lib_tests PRIVATE BRACKET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_precompile_headers(lib_tests PRIVATE <gmock/gmock.h> <gtest/gtest.h>)
# Tests spend their time in the library, and unoptimised they compile several times faster.
target_compile_options(lib_tests PRIVATE -O0)
add_test(NAME lib COMMAND lib_tests)
