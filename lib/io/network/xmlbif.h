#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/io/read_options.h"
#include "lib/model/model.h"

namespace bracket {

// Reads XMLBIF 0.3 or 0.2: a Bayesian network or, with decision or utility variables, an influence
// diagram. NetworkBuilder says what is checked.
absl::StatusOr<Parsed<Model>> ReadXmlBif(std::string_view bytes, std::string_view file_name,
                                         const ReadOptions& options);

}  // namespace bracket
