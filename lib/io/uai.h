#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/model/factor_graph.h"

namespace bracket {

// Reads a MARKOV or BAYES model. Scopes and tables stay as written: nothing is sorted, merged or
// normalised. Memory is linear in `bytes`. `file_name` serves only in messages.
absl::StatusOr<Parsed<FactorGraph>> ReadUai(std::string_view bytes, std::string_view file_name);

// A MARKOV file from which ReadUai recovers every log to rounding, also those of values beyond a
// double's range. A log_constant other than 0 becomes a last factor with an empty scope.
std::string WriteUai(const FactorGraph& graph);

}  // namespace bracket
