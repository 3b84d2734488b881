#pragma once

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "bracket/v1/bracket.pb.h"
#include "lib/io/parsed.h"
#include "server/active_calls.h"
#include "server/caller.h"
#include "server/query_report.h"
#include "server/registry.h"
#include "server/scheduler.h"
#include "server/server_memory.h"

namespace bracket::server {

class UpdateStream;

// A query that has its model, and limits that the server can keep.
struct Accepted {
  ModelHandle model;
  Parsed<Query> query;

  const Model& definition() const { return model->compiled->definition(); }
  // The fields that all its updates share.
  v1::Update Heading(const std::string& id) const;
};

// What a query may take of a call's time, so that its answer still arrives.
double SecondsBeforeDeadline(double seconds_left);

// Lets work in, and sees it through the queue and a worker. Thread-safe.
//
// The calling thread watches the caller and sends the updates, while the work runs on a worker. So
// nothing that a client does or fails to do can hold up a solve.
class Admission {
 public:
  struct Work {
    // Returns CANCELLED if `turn` cut it short, and may then be called again.
    std::function<absl::Status(const Stop& turn)> run;
    const Model& model;
    Stop& stop;
    double seconds = kInfinity;  // for which it may stay in the queue
    bool admitted = false;       // as in Scheduler::Submit
    QueryReport* report = nullptr;
    UpdateStream* stream = nullptr;
  };

  Admission(const Registry& registry, const ServerMemory& memory, int threads,
            Scheduler::Options scheduling);

  ActiveCalls& calls() { return calls_; }
  Scheduler::Load load() const { return scheduler_.load(); }
  // UNAVAILABLE once all calls have been stopped.
  absl::Status CheckOpen() const;

  // Reserves the reply in `caller`.
  absl::StatusOr<Accepted> Accept(const v1::Query& request, const Caller& caller) const;

  // Returns what the work does, once it has ended. Otherwise:
  //   UNAVAILABLE, RESOURCE_EXHAUSTED  it was not let in
  //   DEADLINE_EXCEEDED                its time ran out in the queue, or its stop came there
  //   CANCELLED                        the caller has gone
  absl::Status Run(const Work& work, const Caller& caller);

  // Turns a lack of memory that is due to other work into UNAVAILABLE.
  absl::Status Explain(const absl::Status& status) const;

 private:
  const Registry& registry_;
  const ServerMemory& memory_;
  const int threads_;
  ActiveCalls calls_;
  Scheduler scheduler_;
};

}  // namespace bracket::server
