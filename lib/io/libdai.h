#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/io/read_options.h"
#include "lib/model/model.h"

namespace bracket {

// Reads a .fg factor graph. Variables are numbered by ascending label, and labels are their names.
// Scopes come back reversed, since the file's first variable is its fastest.
absl::StatusOr<Parsed<Model>> ReadLibDai(std::string_view bytes, std::string_view file_name,
                                         const ReadOptions& options = {});

}  // namespace bracket
