# Each source file is one benchmark program, build/bin/<file name>. `ninja benchmarks` builds them.
find_package(benchmark CONFIG REQUIRED)

add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  # A file without its own main() gets Google Benchmark's.
  target_link_libraries(${name} PRIVATE bracket_solver hwy::hwy benchmark::benchmark_main)
  add_dependencies(benchmarks ${name})
endforeach()
