cmake_minimum_required(VERSION 3.25)
project(MarginalsService LANGUAGES CXX)

set(BRACKET_GIT_URL "" CACHE STRING "Build Bracket from here, in place of using an installed one")
set(BRACKET_GIT_TAG main CACHE STRING "The branch, tag or commit to build")
if(BRACKET_GIT_URL)
  include(FetchContent)
  set(BRACKET_SOLVER OFF)  # and so none of the solver's dependencies are needed
  FetchContent_Declare(bracket GIT_REPOSITORY ${BRACKET_GIT_URL} GIT_TAG ${BRACKET_GIT_TAG})
  FetchContent_MakeAvailable(bracket)
else()
  find_package(bracket 0.1 REQUIRED COMPONENTS client)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

add_executable(marginals_service main.cc)
target_link_libraries(marginals_service PRIVATE bracket::client PkgConfig::httplib)
