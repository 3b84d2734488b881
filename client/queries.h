#pragma once

#include <map>
#include <mutex>
#include <stop_token>
#include <string>

#include "client/replicas.h"

namespace bracket::remote {

// Runs and stops a client's queries, and moves them when their replica goes. Thread-safe.
class Queries {
 public:
  explicit Queries(Replicas& replicas) : replicas_(replicas) {}

  // Returns the last update. `on_running`, if set, gets those before it.
  absl::StatusOr<v1::Update> Run(const v1::Query& query, const CallOptions& options,
                                 const Client::UpdateCallback& on_running);
  absl::Status Stop(const std::string& id, const Terms& terms);

 private:
  class Running;

  absl::Status StopOnServer(const std::string& id, const Terms& terms);

  Replicas& replicas_;
  std::mutex mutex_;
  std::map<std::string, std::stop_source>
      movable_;  // running queries, by each id that they have had
};

}  // namespace bracket::remote
