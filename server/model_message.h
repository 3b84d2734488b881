#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/model/model.h"

namespace bracket::server {

// Of a file that holds a serialised v1::ModelDefinition.
inline constexpr std::string_view kModelMessageSuffix = ".binpb";

// INVALID_ARGUMENT names the field at fault.
absl::StatusOr<Parsed<Model>> ReadModelMessage(std::string_view bytes, std::string_view file_name);

}  // namespace bracket::server
