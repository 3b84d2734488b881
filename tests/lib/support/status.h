#pragma once

#include <gmock/gmock.h>

#include <string>

#include "absl/status/status.h"

namespace bracket::test {

// Matches a StatusOr that holds INVALID_ARGUMENT with `text` in its message.
MATCHER_P(IsRefusedWith, text, "") {
  *result_listener << "whose status is " << arg.status().ToString();
  return absl::IsInvalidArgument(arg.status()) &&
         std::string(arg.status().message()).find(text) != std::string::npos;
}

}  // namespace bracket::test
