cmake_minimum_required(VERSION 3.25)
project(BestExplanation LANGUAGES CXX)

set(BRACKET_GIT_URL "" CACHE STRING "Build Bracket from here, in place of using an installed one")
set(BRACKET_GIT_TAG main CACHE STRING "The branch, tag or commit to build")
if(BRACKET_GIT_URL)
  include(FetchContent)
  set(BRACKET_CLIENT OFF)  # and so gRPC is not needed
  FetchContent_Declare(bracket GIT_REPOSITORY ${BRACKET_GIT_URL} GIT_TAG ${BRACKET_GIT_TAG})
  FetchContent_MakeAvailable(bracket)
else()
  find_package(bracket 0.1 REQUIRED COMPONENTS solver)
endif()

add_executable(best_explanation main.cc)
target_link_libraries(best_explanation PRIVATE bracket::solver)
