#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace bracket {

// A piece of a file, and the offset at which messages about it point.
struct Word {
  std::string_view text;
  int64_t at = 0;
};

// The text of a file, for wording messages as "FILE:LINE: what was being read: the cause".
struct Source {
  std::string_view bytes;
  std::string_view file_name;

  std::string Message(int64_t at, const std::string& what, const std::string& cause) const;
  // INVALID_ARGUMENT.
  absl::Status Error(int64_t at, const std::string& what, const std::string& cause) const;
  // RESOURCE_EXHAUSTED.
  absl::Status TooLarge(int64_t at, const std::string& what, const std::string& cause) const;
};

std::string_view WithoutByteOrderMark(std::string_view bytes);

bool IsUtf8(std::string_view text);

// `text` in quotes, cut short and escaped, so that it is valid UTF-8 and safe to print.
std::string Quoted(std::string_view text);

// Why `name` cannot name a variable or a state, such as "is empty". Null if it can.
const char* NameFault(std::string_view name);

}  // namespace bracket
