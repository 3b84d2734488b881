#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/model/model.h"
#include "server/server_memory.h"

// The files that a server reads as models: the library's formats, and a serialised message.
namespace bracket::server {

// As ModelSuffixes and ModelNameOfFile.
std::string ServedSuffixes(std::string_view file_name);
std::optional<std::string> ServedName(std::string_view file_name);

// Reads a model with memory that is reserved beforehand. `room` is from `memory`, and is resized.
absl::StatusOr<Parsed<Model>> ReadWithinBudget(std::string_view bytes, const std::string& file_name,
                                               const ServerMemory& memory, Reservation& room);

}  // namespace bracket::server
