#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/runtime/memory.h"

namespace bracket {

// A private copy of a file or a pipe, read straight into huge pages. A mapping would be as fast,
// but it crashes the process if the file shrinks meanwhile.
class FileBytes {
 public:
  static constexpr int64_t kMaxBytes = int64_t{64} << 30;

  // An error names the path and the cause: NOT_FOUND, PERMISSION_DENIED, RESOURCE_EXHAUSTED...
  static absl::StatusOr<FileBytes> Read(const std::string& path, int64_t max_bytes = kMaxBytes);

  // Valid while this object, or the one that it is moved to, lives.
  std::string_view view() const { return {reinterpret_cast<const char*>(block_.data()), size_}; }

 private:
  Slab block_;
  size_t size_ = 0;
};

}  // namespace bracket
