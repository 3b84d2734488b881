#pragma once

#include <new>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

#define BRACKET_RETURN_IF_ERROR(expression)                              \
  do {                                                                   \
    if (absl::Status error_ = (expression); !error_.ok()) return error_; \
  } while (false)

// `target` is a declaration or a place to assign to. This is several statements.
#define BRACKET_ASSIGN_OR_RETURN(target, expression) \
  BRACKET_ASSIGN_THROUGH(BRACKET_NUMBERED(result_, __COUNTER__), target, expression)
#define BRACKET_NUMBERED(name, number) BRACKET_JOIN(name, number)
#define BRACKET_JOIN(first, second) first##second
// NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot take them.
#define BRACKET_ASSIGN_THROUGH(result, target, expression) \
  auto result = (expression);                              \
  if (!result.ok()) return std::move(result).status();     \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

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
