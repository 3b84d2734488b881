# Writes OUTPUT, a source file that defines DashboardAssets() to hold FILES.
set(rows "")
foreach(path ${FILES})
  cmake_path(GET path FILENAME name)
  file(SIZE ${path} size)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" escaped "${hex}")
  string(APPEND rows "      {\"${name}\", {\"${escaped}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"server/dashboard/assets.h\"

std::span<const bracket::server::Asset> bracket::server::DashboardAssets() {
  static constexpr Asset kAssets[] = {
${rows}  };
  return kAssets;
}
")
