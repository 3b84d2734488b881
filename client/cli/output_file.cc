#include "client/cli/output_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <random>
#include <utility>

#include "server/errors.h"

namespace bracket::cli {

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Open(const std::string& path) {
  std::unique_ptr<OutputFile> output(new OutputFile(path));
  struct stat old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  // These can lead to a regular file, which a shell holds open.
  const bool inherited = path == "/dev/stdout" || path == "/dev/stderr" ||
                         path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
  if (exists && (!S_ISREG(old.st_mode) || inherited)) {
    output->file_ = std::fopen(path.c_str(), "ae");
    if (output->file_ == nullptr) return output->Failure();
    return output;
  }
  if (exists && access(path.c_str(), W_OK) != 0) return output->Failure();
  std::error_code error;
  output->target_ = std::filesystem::canonical(path, error);
  if (error) output->target_ = path;
  const std::string partial = absl::StrCat(output->target_, ".partial-",
                                           absl::Hex(std::random_device()(), absl::kZeroPad8));
  output->file_ = std::fopen(partial.c_str(), "wxe");
  if (output->file_ == nullptr) return output->Failure();
  output->partial_ = partial;
  if (exists) fchmod(fileno(output->file_), old.st_mode & ACCESSPERMS);
  return output;
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!partial_.empty()) std::remove(partial_.c_str());
}

bool OutputFile::IsTerminal() const { return isatty(fileno(file_)) != 0; }

absl::Status OutputFile::Write(std::string_view bytes) {
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size();
  return written && std::fflush(file_) == 0 ? absl::OkStatus() : Failure();
}

absl::Status OutputFile::Commit() {
  if (partial_.empty()) return absl::OkStatus();
  if (fsync(fileno(file_)) != 0 || std::rename(partial_.c_str(), target_.c_str()) != 0)
    return Failure();
  partial_.clear();
  return absl::OkStatus();
}

std::string OutputFile::KeepPartial() { return std::exchange(partial_, ""); }

absl::Status OutputFile::Failure() const { return absl::ErrnoToStatus(errno, path_); }

absl::Status WriteFile(const std::string& path, std::string_view bytes) {
  BRACKET_ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> file, OutputFile::Open(path));
  BRACKET_RETURN_IF_ERROR(file->Write(bytes));
  return file->Commit();
}

absl::Status CheckNotInput(const std::string& output, const std::string& input) {
  std::error_code absent;
  if (!std::filesystem::equivalent(output, input, absent)) return absl::OkStatus();
  return absl::InvalidArgumentError(output + ": the output would replace this input");
}

}  // namespace bracket::cli
