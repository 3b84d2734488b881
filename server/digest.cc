#include "server/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cerrno>
#include <fstream>
#include <vector>

#include "absl/strings/str_cat.h"

namespace bracket::server {
namespace {

std::string HexOf(XXH128_hash_t hash) {
  return absl::StrCat(absl::Hex(hash.high64, absl::kZeroPad16),
                      absl::Hex(hash.low64, absl::kZeroPad16));
}

}  // namespace

std::string Digest(std::string_view bytes) {
  return HexOf(XXH3_128bits(bytes.data(), bytes.size()));
}

absl::StatusOr<std::string> DigestOfFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  XXH3_state_t state = {};
  XXH3_128bits_reset(&state);
  for (std::vector<char> block(64 << 10); file;) {
    file.read(block.data(), std::ssize(block));
    XXH3_128bits_update(&state, block.data(), file.gcount());
  }
  if (!file.eof()) return absl::ErrnoToStatus(errno == 0 ? EIO : errno, path);
  return HexOf(XXH3_128bits_digest(&state));
}

}  // namespace bracket::server
