#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/model/model.h"

namespace bracket {

// `model` as BIF and XMLBIF hold it: everything has a name, and each variable but the decisions is
// last in the scope of one factor, whose rows sum to 1. No value changes. INVALID_ARGUMENT says why
// a model is not such a network. It must have no noisy nodes.
absl::StatusOr<Parsed<Model>> AsNamedNetwork(const Model& model);

// Those of the variables, their states and the utilities.
std::vector<std::string_view> AllNames(const Model& model);

}  // namespace bracket
