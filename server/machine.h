#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace bracket::server {

// The cores that this process may run on.
int DefaultThreads();
// Half of the machine's memory.
int64_t DefaultMemoryBytes();

// Reads a positive size such as 4096, 512M, 1.5G or 8GiB, in powers of 1024.
std::optional<int64_t> ParseBytes(const std::string& text);

}  // namespace bracket::server
