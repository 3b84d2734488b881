#pragma once

#include <optional>

#include "lib/model/model.h"

namespace bracket {

// A cost network with its bound as plain factors. Helper variables after the model's carry the
// running total from table to table, and are functions of the model's. Empty if that adds more than
// `most_entries`.
std::optional<FactorGraph> TrackTotals(const Model& model, double most_entries);

}  // namespace bracket
