#pragma once

#include <new>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "lib/io/status_macros.h"

namespace bracket::server {

// A caller's text as part of a message: escaped, and cut short because gRPC limits a status' size.
inline std::string Quoted(const std::string& text) {
  constexpr size_t kLongest = 100;
  return absl::StrCat("\"", absl::Utf8SafeCEscape(text.substr(0, kLongest)),
                      text.size() > kLongest ? "...\"" : "\"");
}

// The Status or StatusOr that `work` returns, or RESOURCE_EXHAUSTED if it runs out of memory.
template <typename Work>
auto CatchBadAlloc(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("the system refused more memory");
  }
}

}  // namespace bracket::server
