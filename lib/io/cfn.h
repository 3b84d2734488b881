#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/io/read_options.h"
#include "lib/model/model.h"

namespace bracket {

// Reads a cost network of dense, sparse and shared tables, with or without JSON's tags and
// punctuation. Global cost functions and interval variables are refused by name.
absl::StatusOr<Parsed<Model>> ReadCfn(std::string_view bytes, std::string_view file_name,
                                      const ReadOptions& options = {});

// Valid JSON. A cost network is written exactly. Any other model's costs are minus its logs, to a
// precision that a note states. Names that the format forbids are changed, also with a note.
absl::StatusOr<Parsed<std::string>> WriteCfn(const Model& model);

}  // namespace bracket
