#include "server/model_folder.h"

#include <filesystem>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "lib/io/file.h"
#include "lib/io/formats.h"
#include "server/errors.h"

namespace bracket::server {
namespace {

absl::StatusOr<std::set<std::string>> PathsIn(const std::string& folder) {
  std::set<std::string> paths;
  try {
    for (const auto& entry : std::filesystem::directory_iterator(folder))
      paths.insert(entry.path());
  } catch (const std::filesystem::filesystem_error& error) {
    return absl::InvalidArgumentError(absl::StrCat(folder, ": ", error.code().message()));
  }
  return paths;
}

absl::StatusOr<v1::LoadModelResponse> LoadFile(Service& service, const std::string& name,
                                               const std::string& path) {
  BRACKET_ASSIGN_OR_RETURN(const FileBytes bytes, FileBytes::Read(path));
  v1::LoadModelRequest header;
  header.set_name(name);
  header.set_file_name(path);
  return service.LoadModel(header, bytes.view());
}

}  // namespace

absl::StatusOr<std::vector<std::string>> LoadModelFolder(Service& service,
                                                         const std::string& folder) {
  BRACKET_ASSIGN_OR_RETURN(const std::set<std::string> paths, PathsIn(folder));
  std::vector<std::string> reports;
  std::map<std::string, std::string> path_of_name;
  for (const std::string& path : paths) {
    const std::optional<std::string> name = ModelNameOfFile(path);
    if (!name) continue;
    if (const auto [first, added] = path_of_name.emplace(*name, path); !added) {
      reports.push_back(absl::StrCat("not serving ", path, ": ", first->second,
                                     " has the same model name, ", Quoted(*name)));
      continue;
    }
    const auto loaded = CatchBadAlloc([&] { return LoadFile(service, *name, path); });
    if (loaded.ok()) {
      reports.insert(reports.end(), loaded->warnings().begin(), loaded->warnings().end());
    } else {
      reports.push_back(absl::StrCat("not serving ", path, ": ", loaded.status().message()));
    }
  }
  return reports;
}

}  // namespace bracket::server
