#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/io/read_options.h"
#include "lib/model/model.h"

namespace bracket {

// Reads a cost network of tables, shared ones included. Global cost functions and interval
// variables are refused by name.
absl::StatusOr<Parsed<Model>> ReadWcsp(std::string_view bytes, std::string_view file_name,
                                       const ReadOptions& options = {});

// Refuses all but a cost network that minimises whole, non-negative costs.
absl::StatusOr<Parsed<std::string>> WriteWcsp(const Model& model);

}  // namespace bracket
