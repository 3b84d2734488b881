#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "lib/io/formats.h"
#include "tests/lib/support/status.h"

namespace bracket::test {

// A small file, of which each test reads an edited copy.
struct SampleFile {
  using Edits = std::initializer_list<std::pair<absl::string_view, absl::string_view>>;

  absl::StatusOr<Parsed<Model>> Read(Edits edits = {}, const ReadOptions& options = {}) const {
    for (const auto& edit : edits) EXPECT_THAT(text, testing::HasSubstr(std::string(edit.first)));
    return ReadModel(absl::StrReplaceAll(text, edits), name, options);
  }
  Model ModelOf(Edits edits = {}) const { return Read(edits).value().value; }

  const char* name;
  const char* text;
};

// The probabilities of a table, to three decimals.
inline std::vector<double> Plain(const Factor& table) {
  std::vector<double> values = table.log_values;
  for (double& value : values) value = std::round(1000 * std::exp(value)) / 1000;
  return values;
}

MATCHER_P(IsTooLargeWith, text, "") {
  *result_listener << "whose status is " << arg.status().ToString();
  return absl::IsResourceExhausted(arg.status()) &&
         std::string(arg.status().message()).find(text) != std::string::npos;
}

}  // namespace bracket::test
