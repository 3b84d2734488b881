#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/io/read_options.h"
#include "lib/model/model.h"

namespace bracket {

// Reads a Bayesian network or an influence diagram in the XDSL of GeNIe. Noisy-MAX nodes stay
// factored, and the weights of `mau` nodes go into the utilities. NetworkBuilder says what is
// checked.
absl::StatusOr<Parsed<Model>> ReadXdsl(std::string_view bytes, std::string_view file_name,
                                       const ReadOptions& options);

}  // namespace bracket
