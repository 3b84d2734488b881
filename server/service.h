#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bracket/v1/bracket.pb.h"
#include "server/admission.h"
#include "server/caller.h"
#include "server/catalog.h"
#include "server/machine.h"
#include "server/observer.h"
#include "server/upload.h"
#include "server/watch/hub.h"

namespace bracket::server {

// The calls of bracket.proto, apart from any transport. Thread-safe. Each call blocks its thread,
// and its callbacks run there and may block too. The transport checks Access first.
class Service {
 public:
  struct Options {
    int64_t memory_bytes =
        DefaultMemoryBytes();                // for models, tables, uploads and queries together
    int threads = DefaultThreads();          // the most for one query
    int workers = 8 + 2 * DefaultThreads();  // queries that run at once, and share the cores
    int queue_length = 256;
    // False when one query or batch is all that will come. It then gets all the memory, and cannot
    // be watched.
    bool long_lived = true;
    std::string models_folder;     // empty: models live in memory only
    Observer* observer = nullptr;  // must outlive the service
  };
  using UpdateSink = std::function<void(const v1::Update&)>;
  // Both return false at the stream's end.
  using BatchSource = std::function<bool(v1::BatchRequest&)>;
  using BatchSink = std::function<bool(const v1::BatchResponse&)>;

  explicit Service(const Options& options);

  const Options& options() const { return options_; }
  const ServerMemory& memory() const { return memory_; }
  WatchHub& watch_hub() { return watch_hub_; }
  const WatchHub& watch_hub() const { return watch_hub_; }

  // See Catalog::LoadFolder. Call it once, before serving.
  absl::StatusOr<std::vector<std::string>> LoadModelsFolder() { return catalog_.LoadFolder(); }

  // In both, the header's `data` and `finish` are not read. `bytes` is the whole file.
  absl::StatusOr<v1::LoadModelResponse> LoadModel(const v1::LoadModelRequest& header,
                                                  std::string_view bytes,
                                                  const Caller& caller = {});
  // Fails at once with any error that does not depend on the file.
  absl::StatusOr<std::unique_ptr<Upload>> BeginUpload(v1::LoadModelRequest header,
                                                      const Caller& caller = {});
  absl::Status UnloadModel(const std::string& name, const Caller& caller = {});
  absl::StatusOr<v1::ListModelsResponse> ListModels(const v1::ListModelsRequest& request) const;
  absl::StatusOr<v1::ListVariablesResponse> ListVariables(
      const v1::ListVariablesRequest& request) const;
  absl::StatusOr<v1::ModelDescription> DescribeModel(const std::string& name, const Caller& caller);
  absl::StatusOr<v1::CompileModelResponse> CompileModel(const v1::Query& request,
                                                        const Caller& caller);
  absl::StatusOr<v1::BucketErrors> GetBucketErrors(const v1::Query& request, const Caller& caller);

  // Returns the last update. `on_running`, if set, gets those before it.
  absl::StatusOr<v1::Update> Solve(const v1::Query& request, const Caller& caller,
                                   const UpdateSink& on_running = nullptr);
  // Answers each request in full before it reads the next. StopQuery ends the batch with CANCELLED
  // and Shutdown with UNAVAILABLE, after the cases that were at work.
  absl::Status SolveBatch(const BatchSource& read, const BatchSink& write, const Caller& caller);
  absl::Status StopQuery(const std::string& query_id);
  absl::Status Watch(const v1::WatchRequest& request, const Caller& caller,
                     const WatchHub::Send& send);

  v1::ServerStatus GetStatus() const;
  // In Prometheus' text format. Empty without an observer.
  std::string MetricsText() const;

  // Ends every query with its best answer, and refuses new ones and changes to models.
  void Shutdown();
  bool serving() const { return admission_.CheckOpen().ok(); }

  // The calls whose work is running or queued.
  int active_jobs() const;

 private:
  QueryReport StartReport(QueryEvent::Call call, const v1::Query& request, const Caller& caller);
  // Runs `compile` on a worker, with the time that is left as the query's limit.
  template <typename Response, typename Compile>
  absl::StatusOr<Response> RunCompilation(QueryEvent::Call kind, const v1::Query& request,
                                          const Caller& caller, const Compile& compile);

  const Options options_;
  const Clock::time_point start_ = Clock::now();
  const ServerMemory memory_;
  Catalog catalog_;
  WatchHub watch_hub_;
  std::atomic<int64_t> answered_ = 0;
  Admission admission_;
  const std::string instance_id_;
};

}  // namespace bracket::server
