cmake_minimum_required(VERSION 3.25)

# Within the main project, this only shows the sources to the linter.
if(TARGET bracket_solver)
  add_library(bracket_fuzz OBJECT EXCLUDE_FROM_ALL csv_fuzzer.cc invariants.cc list_fuzzer.cc
    model_fuzzer.cc)
  target_link_libraries(bracket_fuzz PRIVATE bracket_solver)
  return()
endif()

# Otherwise it is a project for clang, which compiles only the readers and instruments them.
project(BracketFuzz LANGUAGES CXX)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
set(CMAKE_CXX_STANDARD 20)
add_compile_options(-O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link
  -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined,fuzzer)

find_package(absl CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/lib/io/*.cc ${root}/lib/model/*.cc
  ${root}/lib/runtime/*.cc)
add_library(readers STATIC ${sources} invariants.cc model_fuzzer.cc)
target_include_directories(readers PUBLIC ${root})
target_link_libraries(readers PUBLIC absl::statusor absl::str_format absl::flat_hash_map
  FastFloat::fast_float pugixml::pugixml LibArchive::LibArchive ZLIB::ZLIB)
target_precompile_headers(readers PRIVATE <absl/status/statusor.h> <absl/strings/str_cat.h>
  <absl/container/flat_hash_map.h> <cmath> <span>)

# Each folder of seeds is a target. But for lists and csv, its name is the suffix of its format.
file(GLOB targets RELATIVE ${PROJECT_SOURCE_DIR}/seeds CONFIGURE_DEPENDS seeds/*)
foreach(target ${targets})
  if(target STREQUAL lists)
    add_executable(${target} list_fuzzer.cc)
  elseif(target STREQUAL csv)
    find_package(Protobuf REQUIRED)
    set(table batch/csv batch/header batch/line_reader batch/row_reader text)
    list(TRANSFORM table REPLACE ".+" "${root}/client/cli/\\0.cc")
    add_executable(${target} csv_fuzzer.cc ${table} ${root}/server/names.cc)
    target_link_libraries(${target} PRIVATE protobuf::libprotobuf -lcsv)
  else()
    configure_file(model_target.cc.in ${target}.cc)
    add_executable(${target} ${target}.cc)
  endif()
  target_link_libraries(${target} PRIVATE readers)
endforeach()
