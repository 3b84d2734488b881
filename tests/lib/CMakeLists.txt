file(GLOB support CONFIGURE_DEPENDS support/*.cc)
list(FILTER support EXCLUDE REGEX "_test\\.cc$")
add_library(bracket_test_support STATIC ${support})
target_link_libraries(bracket_test_support PUBLIC bracket_solver GTest::gtest)
target_compile_definitions(bracket_test_support PRIVATE BRACKET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Enumeration is the larger part of most tests, in any build type.
target_compile_options(bracket_test_support PRIVATE -O2)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(REMOVE_ITEM sources ${support})
add_executable(lib_tests ${sources})
target_link_libraries(lib_tests PRIVATE bracket_test_support hwy::hwy GTest::gmock_main)
target_compile_definitions(lib_tests PRIVATE BRACKET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_precompile_headers(lib_tests PRIVATE <gmock/gmock.h> <gtest/gtest.h>)
# Tests spend their time in the library, and unoptimised they compile several times faster.
target_compile_options(lib_tests PRIVATE -O0)
add_test(NAME lib COMMAND lib_tests)
