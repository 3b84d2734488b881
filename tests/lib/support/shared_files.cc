#include "tests/lib/support/shared_files.h"

#include <unistd.h>

namespace bracket::test {

std::optional<std::string> SharedPath(const std::string& relative) {
  std::string path = BRACKET_SOURCE_DIR "/../shared/" + relative;
  if (access(path.c_str(), R_OK) != 0) return std::nullopt;
  return path;
}

}  // namespace bracket::test
