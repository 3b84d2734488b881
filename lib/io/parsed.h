#pragma once

#include <string>
#include <vector>

namespace bracket {

// What a reader made of a file. A reader that fails returns INVALID_ARGUMENT instead. Errors and
// warnings both read "FILE:LINE: what was being read: the cause".
template <typename T>
struct Parsed {
  T value;
  std::vector<std::string> warnings;  // for the user to see
};

}  // namespace bracket
