find_package(hwy CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LibLZMA REQUIRED)
# The static library brings only the filters in use. The shared one loads libxml2, ICU and more,
# which would slow every start of the CLI.
find_library(BRACKET_LIBARCHIVE libarchive.a REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(bracket_solver STATIC ${sources})
target_precompile_headers(bracket_solver PRIVATE
  <algorithm> <atomic> <chrono> <cmath> <condition_variable> <functional> <memory> <mutex> <numeric>
  <optional> <span> <string> <thread> <vector> <absl/status/statusor.h>)
target_include_directories(bracket_solver PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(bracket_solver
  PUBLIC absl::status absl::statusor absl::strings absl::str_format absl::flat_hash_map Threads::Threads
  PRIVATE hwy::hwy FastFloat::fast_float pugixml::pugixml
    ${BRACKET_LIBARCHIVE} ZLIB::ZLIB LibLZMA::LibLZMA)
