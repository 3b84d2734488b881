#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "bracket/v1/bracket.pb.h"

namespace bracket::server {

class Service;

// A query, a batch or a compilation that has ended, or was refused. Texts are as the client sent
// them, and the task may be any number.
struct QueryEvent {
  enum class Call { kSolve, kBatch, kCompile, kBucketErrors };

  Call call = Call::kSolve;
  std::string_view id;
  std::string_view peer;
  std::string_view model;
  v1::Task task = v1::TASK_UNSPECIFIED;
  absl::Status status;
  const v1::Update* last = nullptr;  // of a query or a batch whose status is OK
  int64_t answers = 0;               // 1 for an answered query, or the cases of a batch
  double seconds = 0;                // all told
  double queue_seconds = 0;
  std::optional<double> first_bound_seconds;
};

// A load or an unload, whether or not it succeeded.
struct ModelEvent {
  enum class Change { kFound, kLoad, kUnload };  // kFound: in the models folder, at the start

  Change change = Change::kLoad;
  std::string_view peer;
  std::string_view name;
  absl::Status status;
  const v1::LoadModelResponse* loaded = nullptr;
};

// Where a Service reports what it does. Calls come from any thread, and must not block.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void OnQuery(const QueryEvent& event) = 0;
  virtual void OnModelChange(const ModelEvent& event) = 0;
  // A call that Access refused.
  virtual void OnDenied(std::string_view peer, std::string_view call, const absl::Status& why) = 0;
  // In Prometheus' text format.
  virtual std::string MetricsText(const Service& service) = 0;
};

}  // namespace bracket::server
