#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace bracket::server {

// The tightest limits of this process' control group and its ancestors, in version 1 or 2.
struct ContainerLimits {
  std::optional<int64_t> memory_bytes;
  std::optional<double> cores;
};
// `root` stands for / in the paths that are read.
ContainerLimits ReadContainerLimits(const std::string& root = "");

// The cores that this process may run on, or its container's CPU limit rounded up.
int DefaultThreads();
// Half of the machine's memory, or three quarters of the container's limit if that is less.
int64_t DefaultMemoryBytes();

int64_t ProcessResidentBytes();

// Reads a positive size such as 4096, 512M, 1.5G or 8GiB, in powers of 1024.
std::optional<int64_t> ParseBytes(const std::string& text);

}  // namespace bracket::server
