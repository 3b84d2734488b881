# With CMAKE_UNITY_BUILD, each folder of a target is one translation unit, which parses the common
# headers once. All but the solver is built so by default, and the solver too for sanitizers and
# lint. So file-local names must differ in a folder.
function(bracket_group_by_folder directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "^${PROJECT_SOURCE_DIR}/(lib|server|client|tests)/")
    # Highway includes a kernel's file once for each instruction set, and a benchmark is a program.
    list(FILTER sources EXCLUDE REGEX "^${PROJECT_SOURCE_DIR}/(lib/kernel|tests/bench)/")
    foreach(source ${sources})
      cmake_path(GET source PARENT_PATH folder)
      file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endforeach()
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child ${children})
    bracket_group_by_folder(${child})
  endforeach()
endfunction()
