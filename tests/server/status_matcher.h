#pragma once

#include <gmock/gmock.h>

#include <string>

#include "absl/status/status.h"

namespace bracket::test {

// Matches a Status with this code whose message holds `text`.
inline testing::Matcher<absl::Status> Fails(absl::StatusCode code, const std::string& text) {
  const auto message = [](const absl::Status& status) { return std::string(status.message()); };
  return testing::AllOf(testing::Property(&absl::Status::code, code),
                        testing::ResultOf(message, testing::HasSubstr(text)));
}

inline testing::Matcher<absl::Status> Invalid(const std::string& text) {
  return Fails(absl::StatusCode::kInvalidArgument, text);
}

}  // namespace bracket::test
