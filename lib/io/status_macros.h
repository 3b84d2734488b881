#pragma once

#include <utility>

#include "absl/status/status.h"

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
