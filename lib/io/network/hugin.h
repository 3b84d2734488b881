#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/io/read_options.h"
#include "lib/model/model.h"

namespace bracket {

// Reads a Bayesian network or an influence diagram of discrete tables in the NET language of Hugin.
// NetworkBuilder says what is checked.
absl::StatusOr<Parsed<Model>> ReadHuginNet(std::string_view bytes, std::string_view file_name,
                                           const ReadOptions& options);

}  // namespace bracket
