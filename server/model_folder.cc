#include "server/model_folder.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/io/file.h"
#include "server/digest.h"
#include "server/errors.h"
#include "server/model_file.h"
#include "server/registry.h"

namespace bracket::server {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRecordFile = "record";
constexpr const char* kRecordHeading = "bracket-record 1";
// No model's name starts with a dot.
constexpr const char* kLockFile = ".lock";
constexpr const char* kScratchFile = ".partial";

absl::StatusOr<ModelFolder::Paths> PathsIn(const fs::path& folder) {
  ModelFolder::Paths paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    paths.insert(entry->path());
  }
  return error ? absl::StatusOr<ModelFolder::Paths>(
                     absl::ErrnoToStatus(error.value(), folder.string()))
               : std::move(paths);
}

// Opening a pipe that is named like a model would block.
bool IsPlainFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::string DigestOrNothing(const fs::path& path) {
  return IsPlainFile(path) ? DigestOfFile(path).value_or("") : "";
}

}  // namespace

ModelFolder::ModelFolder(fs::path path) : path_(std::move(path)), own_(path_ / ".bracket") {}

absl::StatusOr<std::map<std::string, ModelFolder::Paths>> ModelFolder::List() const {
  std::map<std::string, Paths> names;
  BRACKET_ASSIGN_OR_RETURN(const Paths files, PathsIn(path_));
  for (const fs::path& file : files) {
    if (const auto name = ServedName(file.native())) names[*name].insert(file);
  }
  const absl::StatusOr<Paths> changed = PathsIn(own_);
  if (absl::IsNotFound(changed.status())) return names;
  BRACKET_RETURN_IF_ERROR(changed.status());
  for (const fs::path& folder : *changed) {
    if (CheckModelName(folder.filename()).ok()) names[folder.filename()];
  }
  return names;
}

absl::StatusOr<ModelFolder::Choice> ModelFolder::Choose(const std::string& name,
                                                        const Paths& files) const {
  BRACKET_ASSIGN_OR_RETURN(const std::optional<Record> record, ReadRecord(name));
  const bool uploaded = record && !record->upload.empty();
  Choice choice;
  const auto pass_over = [&](const fs::path& file, const std::string& reason) {
    choice.notes.push_back(absl::StrCat("not serving ", file.string(), ": ", reason));
  };
  for (const fs::path& file : files) {
    if (!IsPlainFile(file)) {
      pass_over(file, "it is not a file");
    } else if (record && record->hides.contains(DigestOrNothing(file))) {
      pass_over(file, absl::StrCat(uploaded ? "an upload replaced it" : "it was unloaded",
                                   "; to undo that, delete ", (own_ / name).string()));
    } else if (choice.path.empty()) {
      choice.path = file;
    } else {
      pass_over(file, absl::StrCat(choice.path, " has the same model name, ", Quoted(name)));
    }
  }
  if (!uploaded) return choice;
  if (choice.path.empty()) {
    choice.path = own_ / name / record->upload;
    choice.digest = record->upload.substr(0, record->upload.find('.'));
  } else {
    pass_over(own_ / name / record->upload, choice.path + " came after this upload");
  }
  return choice;
}

absl::Status ModelFolder::CheckWritable() const {
  for (const fs::path& folder : {path_, own_}) {
    struct stat info = {};
    if (stat(folder.c_str(), &info) != 0 && folder == own_) break;
    const bool allowed = access(folder.c_str(), W_OK) == 0;
    // The mode binds root too, which the system would let through.
    if (allowed && (info.st_mode & 0222) != 0) continue;
    return absl::FailedPreconditionError(
        absl::StrCat("the server's models folder is read-only, so its models cannot be changed (",
                     folder.string(), ": ", std::strerror(allowed ? EACCES : errno), ")"));
  }
  return absl::OkStatus();
}

absl::Status ModelFolder::Store(const std::string& name, const std::string& file_name,
                                std::string_view bytes, bool replace) const {
  BRACKET_ASSIGN_OR_RETURN(const FileLock lock, Lock());
  BRACKET_ASSIGN_OR_RETURN(const Paths files, OperatorFiles(name));
  const fs::path upload = own_ / name / file_name;
  if (!replace) {
    BRACKET_ASSIGN_OR_RETURN(const Choice held, Choose(name, files));
    if (!held.digest.empty() && held.path != upload) return NameTaken(name);
  }
  const absl::Cleanup tidy = [&] { DeleteUnused(name); };
  BRACKET_RETURN_IF_ERROR(MakeFolderDurably(own_ / name));
  // A replica that gets the same upload finds it written. The record's write syncs its folder.
  if (DigestOrNothing(upload) != upload.filename().string().substr(0, file_name.find('.')))
    BRACKET_RETURN_IF_ERROR(WriteDurably(upload, bytes, own_ / kScratchFile));
  return Commit(name, file_name, files);
}

absl::Status ModelFolder::Remove(const std::string& name) const {
  BRACKET_ASSIGN_OR_RETURN(const FileLock lock, Lock());
  BRACKET_ASSIGN_OR_RETURN(const Paths files, OperatorFiles(name));
  const absl::Cleanup tidy = [&] { DeleteUnused(name); };
  if (files.empty()) return RemoveDurably(own_ / name / kRecordFile);
  BRACKET_RETURN_IF_ERROR(MakeFolderDurably(own_ / name));
  return Commit(name, "", files);
}

void ModelFolder::Tidy() const {
  if (!CheckWritable().ok()) return;
  const absl::StatusOr<FileLock> lock = FileLock::Acquire(own_ / kLockFile, 0);
  if (!lock.ok()) return;
  unlink((own_ / kScratchFile).c_str());
  for (const fs::path& folder : PathsIn(own_).value_or(Paths())) {
    if (CheckModelName(folder.filename()).ok()) DeleteUnused(folder.filename());
  }
}

absl::StatusOr<std::optional<ModelFolder::Record>> ModelFolder::ReadRecord(
    const std::string& name) const {
  const fs::path path = own_ / name / kRecordFile;
  const absl::StatusOr<FileBytes> file = FileBytes::Read(path, 1 << 20);
  if (absl::IsNotFound(file.status())) return std::nullopt;
  BRACKET_RETURN_IF_ERROR(file.status());
  const std::vector<std::string> lines =
      absl::StrSplit(std::string(file->view()), '\n', absl::SkipEmpty());
  bool valid = !lines.empty() && lines[0] == kRecordHeading;
  Record record;
  for (size_t i = 1; valid && i < lines.size(); ++i) {
    absl::string_view rest = lines[i];
    if (absl::ConsumePrefix(&rest, "hides ")) {
      record.hides.emplace(rest);
    } else {
      valid = absl::ConsumePrefix(&rest, "upload ") && rest.find('/') == absl::string_view::npos;
      record.upload = std::string(rest);
    }
  }
  if (valid) return record;
  return absl::DataLossError(path.string() + " is damaged, or is from a later release");
}

absl::StatusOr<FileLock> ModelFolder::Lock() const {
  constexpr double kPatienceSeconds = 20;
  BRACKET_RETURN_IF_ERROR(CheckWritable());
  BRACKET_RETURN_IF_ERROR(MakeFolderDurably(own_));
  return FileLock::Acquire(own_ / kLockFile, kPatienceSeconds);
}

absl::StatusOr<ModelFolder::Paths> ModelFolder::OperatorFiles(const std::string& name) const {
  BRACKET_ASSIGN_OR_RETURN(Paths files, PathsIn(path_));
  std::erase_if(files, [&](const fs::path& file) { return ServedName(file.native()) != name; });
  return files;
}

absl::Status ModelFolder::Commit(const std::string& name, const std::string& upload,
                                 const Paths& files) const {
  std::string text = absl::StrCat(kRecordHeading, "\n");
  if (!upload.empty()) absl::StrAppend(&text, "upload ", upload, "\n");
  for (const fs::path& file : files) {
    // A file that cannot be read gets the empty digest, and stays hidden for as long as that lasts.
    absl::StrAppend(&text, "hides ", DigestOrNothing(file), "\n");
  }
  return WriteDurably(own_ / name / kRecordFile, text, own_ / kScratchFile);
}

void ModelFolder::DeleteUnused(const std::string& name) const {
  const absl::StatusOr<std::optional<Record>> record = ReadRecord(name);
  if (!record.ok()) return;
  for (const fs::path& file : PathsIn(own_ / name).value_or(Paths())) {
    const bool used =
        *record && (file.filename() == kRecordFile || file.filename() == (*record)->upload);
    if (!used) unlink(file.c_str());
  }
  if (!*record) rmdir((own_ / name).c_str());
}

}  // namespace bracket::server
