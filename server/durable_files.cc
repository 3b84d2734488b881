#include "server/durable_files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "lib/runtime/stop.h"
#include "server/errors.h"

namespace bracket::server {
namespace {

absl::Status DiskError(const std::filesystem::path& path) {
  const int cause = errno;
  const absl::Status status = absl::ErrnoToStatus(cause, "cannot change " + path.string());
  const bool full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
  // Never the code that errno suggests: PERMISSION_DENIED or NOT_FOUND would blame the caller.
  return {full ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kFailedPrecondition,
          status.message()};
}

absl::Status SyncFolderOf(const std::filesystem::path& path) {
  const int folder = open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return DiskError(path);
  const absl::Cleanup closer = [folder] { close(folder); };
  // Some network file systems write folders through, and refuse the call.
  return fsync(folder) == 0 || errno == EINVAL ? absl::OkStatus() : DiskError(path);
}

}  // namespace

absl::Status MakeFolderDurably(const std::filesystem::path& folder) {
  if (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) return DiskError(folder);
  // Whoever made it may have died before this.
  return SyncFolderOf(folder);
}

absl::Status WriteDurably(const std::filesystem::path& path, std::string_view bytes,
                          const std::filesystem::path& scratch) {
  unlink(scratch.c_str());
  const int file = open(scratch.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) return DiskError(path);
  const absl::Cleanup tidy = [&] {
    close(file);
    unlink(scratch.c_str());
  };
  while (!bytes.empty()) {
    const ssize_t count = write(file, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return DiskError(path);
    if (count > 0) bytes.remove_prefix(count);
  }
  if (fsync(file) != 0 || rename(scratch.c_str(), path.c_str()) != 0) return DiskError(path);
  return SyncFolderOf(path);
}

absl::Status RemoveDurably(const std::filesystem::path& path) {
  if (unlink(path.c_str()) == 0) return SyncFolderOf(path);
  return errno == ENOENT ? absl::OkStatus() : DiskError(path);
}

absl::StatusOr<FileLock> FileLock::Acquire(const std::filesystem::path& path, double seconds) {
  FileLock lock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (lock.descriptor_ < 0) return DiskError(path);
  const Clock::time_point start = Clock::now();
  while (flock(lock.descriptor_, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK && errno != EINTR) return DiskError(path);
    if (SecondsSince(start) >= seconds)
      return absl::UnavailableError("another server is changing the models folder; try again");
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return lock;
}

FileLock::~FileLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace bracket::server
