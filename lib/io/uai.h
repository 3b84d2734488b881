#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/io/read_options.h"
#include "lib/model/model.h"

namespace bracket {

// Reads a MARKOV or BAYES model. Scopes and tables stay as written: nothing is sorted, merged or
// normalised. Memory is linear in `bytes`. `file_name` serves only in messages.
absl::StatusOr<Parsed<Model>> ReadUai(std::string_view bytes, std::string_view file_name,
                                      const ReadOptions& options = {});
// The same layout, with natural logs for entries.
absl::StatusOr<Parsed<Model>> ReadLg(std::string_view bytes, std::string_view file_name,
                                     const ReadOptions& options = {});

// A MARKOV file from which ReadUai recovers every log to rounding, also those of values beyond a
// double's range. A log_constant other than 0 becomes a last factor with an empty scope.
std::string WriteUai(const FactorGraph& graph);

// Files for any program to read. Both refuse an influence diagram and a cost bound that matters,
// and the first also a value beyond a double's range. Names are dropped, with a note.
absl::StatusOr<Parsed<std::string>> WritePortableUai(const Model& model);
absl::StatusOr<Parsed<std::string>> WriteLg(const Model& model);

}  // namespace bracket
