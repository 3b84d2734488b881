#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace bracket {

inline constexpr int64_t kMaxDecompressedBytes = int64_t{1} << 30;

// The contents of a gzip or xz file, kept in `storage`. Any other file comes back as `bytes`
// itself, whatever its name, which serves only in messages. A damaged file is INVALID_ARGUMENT;
// one that expands past `max_bytes`, or the limit above, is RESOURCE_EXHAUSTED.
absl::StatusOr<std::string_view> Decompress(std::string_view bytes, std::string_view file_name,
                                            int64_t max_bytes, std::string& storage);

enum class Compression { kGzip, kXz };

absl::StatusOr<std::string> Compress(std::string_view bytes, Compression compression);

}  // namespace bracket
