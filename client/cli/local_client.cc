#include "client/cli/local_client.h"

#include <optional>
#include <utility>

namespace bracket::cli {
namespace {

server::Caller CallerOf(const CallOptions& options) {
  server::Caller caller{.gone = [&options] { return options.cancel.stop_requested(); }};
  if (options.timeout)
    caller.seconds_left = std::chrono::duration<double>(*options.timeout).count();
  return caller;
}

class InProcessClient final : public Client {
 public:
  explicit InProcessClient(const server::Service::Options& options) : service_(options) {}

  absl::StatusOr<v1::LoadModelResponse> LoadModel(const v1::LoadModelRequest& header,
                                                  std::string_view bytes,
                                                  const CallOptions&) override {
    return service_.LoadModel(header, bytes);
  }

  absl::Status UnloadModel(const std::string& name, const CallOptions&) override {
    return service_.UnloadModel(name);
  }

  absl::StatusOr<v1::ModelDescription> DescribeModel(const std::string& name,
                                                     const CallOptions& options) override {
    return service_.DescribeModel(name, CallerOf(options));
  }

  absl::StatusOr<v1::CompileModelResponse> CompileModel(const v1::Query& query,
                                                        const CallOptions& options) override {
    return service_.CompileModel(query, CallerOf(options));
  }

  absl::StatusOr<v1::BucketErrors> GetBucketErrors(const v1::Query& query,
                                                   const CallOptions& options) override {
    return service_.GetBucketErrors(query, CallerOf(options));
  }

  absl::Status StopQuery(const std::string& query_id, const CallOptions&) override {
    return service_.StopQuery(query_id);
  }

  absl::Status SolveBatch(const v1::Query& query, const std::vector<std::string>& columns,
                          const CaseSource& source, const AnswerSink& sink,
                          const CallOptions& options) override {
    bool opened = false;
    bool more = true;
    const auto read = [&](v1::BatchRequest& request) {
      request.Clear();
      if (!std::exchange(opened, true)) {
        *request.mutable_query() = query;
        request.mutable_columns()->Add(columns.begin(), columns.end());
        return true;
      }
      while (more && request.cases().empty() && !options.cancel.stop_requested()) {
        more = source(*request.mutable_cases());
      }
      return !request.cases().empty();
    };
    const auto write = [&](const v1::BatchResponse& response) {
      if (!response.updates().empty()) sink(response.updates());
      return true;
    };
    absl::Status status = service_.SolveBatch(read, write, CallerOf(options));
    return status.ok() && more ? absl::CancelledError("the call was cancelled") : status;
  }

  absl::Status Watch(const v1::WatchRequest& request, const UpdateCallback& on_update,
                     const CallOptions& options) override {
    return service_.Watch(request, CallerOf(options), [&](const v1::Update& update) {
      on_update(update);
      return true;
    });
  }

  std::vector<ReplicaStatus> GetStatus(const CallOptions&) override {
    return {{"this process", service_.GetStatus()}};
  }

  absl::Status CheckHealth(const CallOptions&) override { return absl::OkStatus(); }

 private:
  absl::StatusOr<v1::ListModelsResponse> ListPage(const v1::ListModelsRequest& request,
                                                  const CallOptions&) override {
    return service_.ListModels(request);
  }

  absl::StatusOr<v1::ListVariablesResponse> ListPage(const v1::ListVariablesRequest& request,
                                                     const CallOptions&) override {
    return service_.ListVariables(request);
  }

  absl::StatusOr<v1::Update> RunQuery(const v1::Query& query, const CallOptions& options,
                                      const UpdateCallback& on_running) override {
    if (!on_running) return service_.Solve(query, CallerOf(options));
    std::optional<std::stop_callback<std::function<void()>>> stopper;
    return service_.Solve(query, CallerOf(options), [&](const v1::Update& update) {
      if (!stopper) {
        stopper.emplace(options.stop, [this, id = update.query_id()] {
          service_.StopQuery(id).IgnoreError();  // it may have ended
        });
      }
      on_running(update);
    });
  }

  server::Service service_;
};

}  // namespace

std::unique_ptr<Client> LocalClient(const server::Service::Options& options) {
  return std::make_unique<InProcessClient>(options);
}

}  // namespace bracket::cli
