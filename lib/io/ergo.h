#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/io/read_options.h"
#include "lib/model/model.h"

namespace bracket {

// Reads a Bayesian network, with its names and labels if it has them. Factor i is the table of
// variable i, as written.
absl::StatusOr<Parsed<Model>> ReadErgo(std::string_view bytes, std::string_view file_name,
                                       const ReadOptions& options = {});

}  // namespace bracket
