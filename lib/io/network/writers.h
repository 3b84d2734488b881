#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/model/model.h"

namespace bracket {

// Both take a model that is a Bayesian network by its tables, with no noisy nodes, and keep its
// values, its names and the order of its variables. XMLBIF also takes an influence diagram.
// INVALID_ARGUMENT names what the format cannot hold.

absl::StatusOr<Parsed<std::string>> WriteBif(const Model& model);
absl::StatusOr<Parsed<std::string>> WriteXmlBif(const Model& model);

}  // namespace bracket
