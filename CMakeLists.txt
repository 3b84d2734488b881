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

# Unlike Debug, this build type optimises the solver enough for its tests to stay quick.
set(CMAKE_CXX_FLAGS_SANITIZE
  "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer")

find_program(BRACKET_MOLD mold)
if(BRACKET_MOLD)
  add_link_options(-fuse-ld=mold)
endif()
add_link_options(LINKER:--as-needed)

find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)

add_subdirectory(lib)
if(BRACKET_SERVICE)
  find_package(Protobuf REQUIRED)
  find_package(gRPC CONFIG REQUIRED)
  find_package(CLI11 CONFIG REQUIRED)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
  block()
    # Little time is spent in this code, and much would be spent optimising it.
    string(APPEND CMAKE_CXX_FLAGS_RELEASE " -O1")
    string(APPEND CMAKE_CXX_FLAGS_SANITIZE " -O0")
    add_subdirectory(proto)
    add_subdirectory(server)
    add_subdirectory(client)
  endblock()
endif()
if(BRACKET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
