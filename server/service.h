#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "bracket/v1/bracket.pb.h"
#include "lib/io/parsed.h"
#include "server/active_calls.h"
#include "server/machine.h"
#include "server/registry.h"
#include "server/scheduler.h"

namespace bracket::server {

class UpdateStream;

// What a transport knows of the client behind a call.
struct Caller {
  // Until the client gives up on the call, as of its start.
  double seconds_left = kInfinity;
  // Whether it has cancelled or disconnected. Polled on the calling thread every few milliseconds.
  std::function<bool()> gone = [] { return false; };
};

// The calls of bracket.proto, apart from any transport. Thread-safe.
//
// A call blocks its thread, which watches the caller and sends the updates, while the solver runs
// on a worker. So nothing that a client does or fails to do can hold up a solve.
class Service {
 public:
  struct Options {
    int64_t memory_bytes = DefaultMemoryBytes();  // for all tables and searches together
    int threads = DefaultThreads();               // the most for one query
    // Queries that run at once. There are more than cores, so that the system's time slices let a
    // short query past long ones.
    int workers = 8 + 2 * DefaultThreads();
    int queue_length = 256;
    // False when one query is all that will come. It then gets all the memory.
    bool long_lived = true;
  };
  using UpdateSink = std::function<void(const v1::Update&)>;

  explicit Service(const Options& options);

  const Options& options() const { return options_; }

  // The error that LoadModel would give whatever the file, so that an upload can fail early.
  absl::Status CheckLoad(const v1::LoadModelRequest& header) const;
  // `bytes` is the whole file; the header's `data` and `finish` are not read.
  absl::StatusOr<v1::LoadModelResponse> LoadModel(const v1::LoadModelRequest& header,
                                                  std::string_view bytes);
  absl::Status UnloadModel(const std::string& name);
  absl::StatusOr<v1::ListModelsResponse> ListModels(const v1::ListModelsRequest& request) const;
  absl::StatusOr<v1::ModelDescription> DescribeModel(const std::string& name, const Caller& caller);
  absl::StatusOr<v1::CompileModelResponse> CompileModel(const v1::Query& request,
                                                        const Caller& caller);
  absl::StatusOr<v1::BucketErrors> GetBucketErrors(const v1::Query& request, const Caller& caller);

  // Returns the last update. `on_running`, if set, gets those before it on this thread, and may
  // block.
  absl::StatusOr<v1::Update> Solve(const v1::Query& request, const Caller& caller,
                                   const UpdateSink& on_running = nullptr);
  absl::Status StopQuery(const std::string& query_id);

  // Ends every query with its best answer, and refuses new ones.
  void Shutdown() { calls_.StopAll(); }

  // The calls whose work is running or queued.
  int active_jobs() const { return scheduler_.active(); }

 private:
  struct Accepted {
    std::shared_ptr<const CompiledModel> model;
    Parsed<Query> query;
    Clock::time_point time;

    // The query, with the time that it has waited taken off its limit.
    Query AsOfNow() const;
  };

  absl::StatusOr<Accepted> Accept(const v1::Query& request, const Caller& caller) const;

  // Runs `work` on a worker, and waits for it while it watches `caller` and serves any `stream`.
  // Work that is still queued after `seconds`, or when stopped, runs here: it then ends at once.
  absl::Status RunJob(const std::function<absl::Status()>& work, Stop& stop, double seconds,
                      const Caller& caller, UpdateStream* stream = nullptr);

  const Options options_;
  const std::shared_ptr<MemoryBudget> memory_;
  Registry registry_;
  ActiveCalls calls_;
  Scheduler scheduler_;
};

}  // namespace bracket::server
