#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace bracket::cli {

// A file that takes the place of the one at its path only when it is whole. Until then it has
// another name, and destruction removes it. A device or a pipe is simply written to.
class OutputFile {
 public:
  // Errors name the path.
  static absl::StatusOr<std::unique_ptr<OutputFile>> Open(const std::string& path);
  ~OutputFile();

  bool IsTerminal() const;
  absl::Status Write(std::string_view bytes);
  absl::Status Commit();
  // Leaves what was written under its other name, and returns that. Empty for a device or a pipe.
  std::string KeepPartial();

 private:
  explicit OutputFile(std::string path) : path_(std::move(path)) {}

  absl::Status Failure() const;

  const std::string path_;
  std::string target_;   // `path_`, past any symbolic link
  std::string partial_;  // empty if there is nothing to rename or remove
  FILE* file_ = nullptr;
};

// Open, Write and Commit.
absl::Status WriteFile(const std::string& path, std::string_view bytes);

// INVALID_ARGUMENT if the two paths lead to one file.
absl::Status CheckNotInput(const std::string& output, const std::string& input);

}  // namespace bracket::cli
