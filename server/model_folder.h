#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "server/durable_files.h"

namespace bracket::server {

// The folder of --models. The operator's files in it are only ever read. Uploads and unloads go to
// its subfolder .bracket, whose layout docs/operations.md fixes: later releases have to open it.
// Any number of threads and processes may use one folder at once.
class ModelFolder {
 public:
  using Paths = std::set<std::filesystem::path>;

  // What the folder serves under one name.
  struct Choice {
    std::string path;                // empty if nothing
    std::string digest;              // that the file must have, if it is an upload
    std::vector<std::string> notes;  // why other files of that name are not served
  };

  explicit ModelFolder(std::filesystem::path path);

  // Every name that has a file or a record, with the operator's files of that name.
  absl::StatusOr<std::map<std::string, Paths>> List() const;
  // `files` are from List. An upload that another process replaces may vanish before it is read.
  absl::StatusOr<Choice> Choose(const std::string& name, const Paths& files) const;

  // FAILED_PRECONDITION if the folder is read-only.
  absl::Status CheckWritable() const;
  // `name` must have passed CheckModelName. `file_name` is the digest and the format's suffixes.
  // Without `replace`, ALREADY_EXISTS if another process has stored other content under `name`.
  absl::Status Store(const std::string& name, const std::string& file_name, std::string_view bytes,
                     bool replace) const;
  absl::Status Remove(const std::string& name) const;
  // Deletes what killed processes left half done, unless the folder is read-only or being changed.
  void Tidy() const;

 private:
  // The last change that a client made to a name.
  struct Record {
    std::string upload;  // the file's name, or empty after an unload
    // The digests of the operator's files at that time. A file with other content came later, and
    // takes precedence.
    std::set<std::string> hides;
  };

  absl::StatusOr<std::optional<Record>> ReadRecord(const std::string& name) const;
  absl::StatusOr<FileLock> Lock() const;
  absl::StatusOr<Paths> OperatorFiles(const std::string& name) const;

  // These need the lock.
  absl::Status Commit(const std::string& name, const std::string& upload, const Paths& files) const;
  void DeleteUnused(const std::string& name) const;

  const std::filesystem::path path_;
  const std::filesystem::path own_;
};

}  // namespace bracket::server
