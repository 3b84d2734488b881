#include "client/cli/local_client.h"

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

 private:
  absl::StatusOr<v1::ListModelsResponse> ListPage(const v1::ListModelsRequest& request,
                                                  const CallOptions&) override {
    return service_.ListModels(request);
  }

  absl::StatusOr<v1::Update> RunQuery(const v1::Query& query, const CallOptions& options,
                                      const UpdateCallback& on_running) override {
    return service_.Solve(query, CallerOf(options), on_running);
  }

  server::Service service_;
};

}  // namespace

std::unique_ptr<Client> LocalClient(const server::Service::Options& options) {
  return std::make_unique<InProcessClient>(options);
}

}  // namespace bracket::cli
