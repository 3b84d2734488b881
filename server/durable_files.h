#pragma once

#include <filesystem>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

// Changes to files that have reached the disk when the call returns, and that a crash leaves
// either whole or not made. A full disk is RESOURCE_EXHAUSTED.
namespace bracket::server {

// Does nothing if the folder exists.
absl::Status MakeFolderDurably(const std::filesystem::path& folder);
// Writes `scratch`, which must be on the same file system, and renames it to `path`.
absl::Status WriteDurably(const std::filesystem::path& path, std::string_view bytes,
                          const std::filesystem::path& scratch);
// Does nothing if there is no such file.
absl::Status RemoveDurably(const std::filesystem::path& path);

// Keeps out other processes and threads that lock the same file, until it is destroyed or the
// process dies.
class FileLock {
 public:
  // Creates the file if need be. UNAVAILABLE if another holds it for `seconds`.
  static absl::StatusOr<FileLock> Acquire(const std::filesystem::path& path, double seconds);
  FileLock(FileLock&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~FileLock();

 private:
  explicit FileLock(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

}  // namespace bracket::server
