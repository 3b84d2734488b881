#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "lib/model/model.h"

namespace bracket::fuzz {

// Each of these aborts, naming the rule that was broken.

void Require(bool holds, const char* rule);

// A message opens with the file's name, and is one line of UTF-8.
void CheckMessage(std::string_view message, std::string_view file_name);
void CheckRefusal(const absl::Status& status, std::string_view file_name);

// Distinct variables, all below `variable_count`.
void CheckScope(const Scope& scope, int variable_count);
// Everything that the headers of lib/model promise the solver.
void CheckModel(const Model& model);

}  // namespace bracket::fuzz
