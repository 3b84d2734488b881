#include "lib/io/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>
#include <memory>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"

namespace bracket {

absl::StatusOr<FileBytes> FileBytes::Read(const std::string& path, int64_t max_bytes) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, path);
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  struct stat info = {};
  if (fstat(descriptor, &info) != 0) return absl::ErrnoToStatus(errno, path);

  constexpr int64_t kPipeBytes = 16 << 10;
  const auto unlimited = std::make_shared<MemoryBudget>(std::numeric_limits<int64_t>::max());
  FileBytes file;
  for (int64_t size = 0;;) {
    const int64_t known = std::max<int64_t>(size, info.st_size);
    if (known > max_bytes) {
      return absl::ResourceExhaustedError(
          absl::StrCat(path, ": the file is larger than the limit of ", max_bytes, " bytes"));
    }
    if (size == file.block_.bytes()) {
      // A spare word lets the last read see the end of the file without growing the block.
      const int64_t bytes = std::min(std::max({known, 2 * size, kPipeBytes}), max_bytes);
      const int64_t words = bytes / 8 + 1;
      std::optional<Slab> larger = Slab::Make(unlimited, static_cast<double>(words));
      if (!larger) return absl::ErrnoToStatus(ENOMEM, path);
      if (size > 0) std::memcpy(larger->data(), file.block_.data(), size);
      file.block_ = *std::move(larger);
    }
    char* const free_space = reinterpret_cast<char*>(file.block_.data()) + size;
    const ssize_t count = read(descriptor, free_space, file.block_.bytes() - size);
    if (count < 0 && errno != EINTR) return absl::ErrnoToStatus(errno, path);
    if (count > 0) size += count;
    if (count == 0) {
      file.size_ = size;
      return file;
    }
  }
}

}  // namespace bracket
