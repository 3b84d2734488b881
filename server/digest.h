#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace bracket::server {

// The 128-bit XXH3 hash in hex, as xxh128sum prints it. It tells files apart, and is no signature.
std::string Digest(std::string_view bytes);
// The same of a file, which is read a little at a time.
absl::StatusOr<std::string> DigestOfFile(const std::string& path);

}  // namespace bracket::server
