# Puts a real bracketd under load. `build/bin/soak --help` lists the trials.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(soak ${sources})
target_link_libraries(soak PRIVATE
  bracket_server_process bracket_test_server bracket_test_process bracket_test_support
  bracket_command_line absl::synchronization)
target_compile_options(soak PRIVATE -O1)

# A sanitizer's own memory is many times the budget.
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  set(unmeasured --skip-memory-checks)
endif()
add_test(NAME soak COMMAND soak mix --seconds 6 ${unmeasured})
add_test(NAME kills COMMAND soak kills --rounds 10)
set_tests_properties(soak kills PROPERTIES TIMEOUT 600)
