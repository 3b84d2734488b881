#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/io/read_options.h"
#include "lib/model/model.h"

namespace bracket {

// A model file's name ends in a format's suffix and then, perhaps, .gz or .xz, in any letter case.

// Those suffixes in lower case, such as ".bif.gz". Empty if the name has no format's suffix.
std::string ModelSuffixes(std::string_view file_name);

// The name under which a file is served: its last path component less those suffixes. Empty if the
// file is not a model, or is hidden.
std::optional<std::string> ModelNameOfFile(std::string_view file_name);

// Reads `bytes`, compressed or not, in the format that `file_name` names. A name without a suffix,
// such as /dev/stdin, means UAI; an unknown suffix is an error that lists the known ones. The
// model's names, and the warnings, are valid UTF-8 if `file_name` is.
absl::StatusOr<Parsed<Model>> ReadModel(std::string_view bytes, std::string_view file_name,
                                        const ReadOptions& options = {});

// FileBytes::Read, then ReadModel.
absl::StatusOr<Parsed<Model>> ReadModelFile(const std::string& path,
                                            const ReadOptions& options = {});

// The bytes of a file in the format and the compression that `file_name` names, with notes for the
// user as warnings. INVALID_ARGUMENT names what the format cannot hold.
absl::StatusOr<Parsed<std::string>> WriteModel(const Model& model, std::string_view file_name);

}  // namespace bracket
