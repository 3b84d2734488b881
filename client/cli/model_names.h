#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/client.h"
#include "lib/model/model.h"

namespace bracket::cli {

// A model with only the domains and the names of the service's.
absl::StatusOr<Model> AskNames(Client& client, const std::string& model);

// VAR=STATE, split at the = that leaves a variable of `names` and one of its states. If none does,
// the service is left to say what is wrong with the likeliest split.
absl::StatusOr<v1::Observation> SplitObservation(const std::string& text, const Model& names);

// A,B,C, split at the commas that are inside no name. The longest name wins.
std::vector<std::string> SplitVariables(const std::string& text, const Model& names);

}  // namespace bracket::cli
