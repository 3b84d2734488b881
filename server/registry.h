#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bracket/v1/bracket.pb.h"
#include "lib/solve/compiled_model.h"

namespace bracket::server {

// INVALID_ARGUMENT unless `name` would be safe as a file's name and on a line of a log.
absl::Status CheckModelName(const std::string& name);

struct ServedModel {
  v1::Model summary;
  std::shared_ptr<const CompiledModel> compiled;
};
// Keeps the model alive, whatever the registry does meanwhile.
using ModelHandle = std::shared_ptr<const ServedModel>;

// The error for a load whose name is taken.
absl::Status NameTaken(const std::string& name);

// The loaded models by name. Thread-safe; no model is built or freed under its lock.
class Registry {
 public:
  // The error that Add would give now, so that a load can fail before it does any work.
  absl::Status CheckAdd(const std::string& name, bool replace) const;
  absl::Status Add(ModelHandle model, bool replace);
  absl::Status Remove(const std::string& name);
  absl::StatusOr<ModelHandle> Find(const std::string& name) const;
  // The first `count` models whose names sort after `after`.
  std::vector<v1::Model> List(const std::string& after, int count) const;
  int size() const;

 private:
  absl::Status CheckAddLocked(const std::string& name, bool replace) const;

  mutable std::mutex mutex_;
  std::map<std::string, ModelHandle> models_;
};

}  // namespace bracket::server
