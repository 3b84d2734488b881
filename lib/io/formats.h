#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/model/model.h"

namespace bracket {

// The name under which a file is served: its last path component less the format's suffix, in
// either letter case. Empty if the file is not a model, or is hidden.
std::optional<std::string> ModelNameOfFile(std::string_view file_name);

// Reads `bytes` in the format that the suffix of `file_name` names. A name without a suffix, such
// as /dev/stdin, means UAI; an unknown suffix is an error that lists the known ones.
absl::StatusOr<Parsed<Model>> ReadModel(std::string_view bytes, std::string_view file_name);

// FileBytes::Read, then ReadModel.
absl::StatusOr<Parsed<Model>> ReadModelFile(const std::string& path);

}  // namespace bracket
