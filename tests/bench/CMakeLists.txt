# Each source file is one benchmark program, build/bin/<file name>. `ninja benchmarks` builds them.
find_package(benchmark CONFIG REQUIRED)

add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
if(NOT BRACKET_SERVICE)
  list(FILTER sources EXCLUDE REGEX "/service_bench\\.cc$")
endif()
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  # A file without its own main() gets Google Benchmark's.
  target_link_libraries(${name} PRIVATE bracket_solver hwy::hwy benchmark::benchmark_main)
  add_dependencies(benchmarks ${name})
endforeach()
if(BRACKET_SERVICE)
  target_link_libraries(service_bench
    PRIVATE bracket_test_server bracket_test_process bracket_test_support)
endif()
