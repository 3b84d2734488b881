cmake_minimum_required(VERSION 3.25)
project(Bracket VERSION 0.1.0 LANGUAGES CXX)

option(BRACKET_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(BRACKET_SERVICE "Build the server, the client and the CLI" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-Wall -Wextra -Wno-sign-compare -Wno-missing-field-initializers)

find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)

add_subdirectory(lib)
if(BRACKET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
