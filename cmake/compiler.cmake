# Compiler and linker settings. All are local to Bracket's folders.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

if(NOT PROJECT_IS_TOP_LEVEL)
  # The parent chooses the build type and the linker. We inherit its warnings, which may be errors.
  add_compile_options(-w)
  return()
endif()

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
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
