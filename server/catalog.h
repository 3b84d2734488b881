#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bracket/v1/bracket.pb.h"
#include "server/caller.h"
#include "server/model_folder.h"
#include "server/observer.h"
#include "server/registry.h"
#include "server/server_memory.h"

namespace bracket::server {

// Loads and unloads models, and keeps the registry, the models folder and the budget in step.
// Thread-safe. A change that fails leaves all three as they were.
class Catalog {
 public:
  // Without a `folder`, models live in memory only. `observer` may be null.
  Catalog(const ServerMemory& memory, const std::string& folder, Observer* observer);

  const Registry& registry() const { return registry_; }

  // Loads what the folder serves. Returns a line for each warning, and for each file that is not
  // served. Fails only if the folder cannot be listed.
  absl::StatusOr<std::vector<std::string>> LoadFolder();

  // The error that Load would give whatever the file.
  absl::Status CheckLoad(const v1::LoadModelRequest& header) const;
  // `bytes` is the whole file, or empty if the header has a `definition`.
  absl::StatusOr<v1::LoadModelResponse> Load(const v1::LoadModelRequest& header,
                                             std::string_view bytes, const Caller& caller);
  absl::Status Unload(const std::string& name, const Caller& caller);

  // Tells the observer of a load that failed before it came to Load. Returns `status`.
  absl::Status RefuseLoad(const std::string& name, absl::Status status, const Caller& caller) const;

 private:
  struct Prepared {
    ModelHandle model;
    v1::LoadModelResponse response;
  };

  absl::StatusOr<Prepared> Prepare(const std::string& name, const std::string& file_name,
                                   std::string_view bytes) const;
  absl::StatusOr<v1::LoadModelResponse> LoadFile(const std::string& name,
                                                 const ModelFolder::Choice& file);
  absl::StatusOr<v1::LoadModelResponse> LoadUpload(const v1::LoadModelRequest& header,
                                                   std::string_view bytes);
  absl::Status Remove(const std::string& name);
  void Report(ModelEvent::Change change, const std::string& name,
              const absl::StatusOr<v1::LoadModelResponse>& result, const Caller& caller) const;

  const ServerMemory& memory_;
  std::optional<ModelFolder> folder_;
  Observer* const observer_;
  std::mutex changing_;  // so that the folder and the registry see changes in one order
  Registry registry_;
};

}  // namespace bracket::server
