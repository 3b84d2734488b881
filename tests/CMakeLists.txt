find_package(GTest CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)

add_subdirectory(lib)
add_subdirectory(bench)
