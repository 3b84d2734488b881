#include "client/batch_call.h"
#include "client/client.h"
#include "client/model_changes.h"
#include "client/queries.h"
#include "client/replicas.h"
#include "client/watch_call.h"

namespace bracket {
namespace remote {
namespace {

class GrpcClient final : public Client {
 public:
  GrpcClient(const std::string& addresses, const ConnectOptions& options)
      : replicas_(addresses, options), queries_(replicas_) {}

  absl::StatusOr<v1::LoadModelResponse> LoadModel(const v1::LoadModelRequest& header,
                                                  std::string_view bytes,
                                                  const CallOptions& options) override {
    return LoadOnAll(replicas_, header, bytes, Terms::Of(options));
  }

  absl::Status UnloadModel(const std::string& name, const CallOptions& options) override {
    return UnloadOnAll(replicas_, name, Terms::Of(options));
  }

  absl::StatusOr<v1::ModelDescription> DescribeModel(const std::string& name,
                                                     const CallOptions& options) override {
    v1::DescribeModelRequest request;
    request.set_name(name);
    return Unary(&Stub::DescribeModel, request, options);
  }

  absl::StatusOr<v1::CompileModelResponse> CompileModel(const v1::Query& query,
                                                        const CallOptions& options) override {
    return CompileOnAll(replicas_, query, Terms::Of(options));
  }

  absl::StatusOr<v1::BucketErrors> GetBucketErrors(const v1::Query& query,
                                                   const CallOptions& options) override {
    return Unary(&Stub::GetBucketErrors, query, options);
  }

  absl::Status StopQuery(const std::string& query_id, const CallOptions& options) override {
    return queries_.Stop(query_id, Terms::Of(options));
  }

  absl::Status SolveBatch(const v1::Query& query, const std::vector<std::string>& columns,
                          const CaseSource& source, const AnswerSink& sink,
                          const CallOptions& options) override {
    v1::BatchRequest opening;
    *opening.mutable_query() = query;
    opening.mutable_columns()->Add(columns.begin(), columns.end());
    return RunBatch(replicas_, opening, source, sink, Terms::Of(options));
  }

  absl::Status Watch(const v1::WatchRequest& request, const UpdateCallback& on_update,
                     const CallOptions& options) override {
    return WatchAll(replicas_, request, on_update, Terms::Of(options));
  }

  std::vector<ReplicaStatus> GetStatus(const CallOptions& options) override {
    const std::vector<Replicas::Replica> all = replicas_.Survey(Terms::Of(options));
    return {all.begin(), all.end()};
  }

  absl::Status CheckHealth(const CallOptions& options) override {
    return replicas_.OnFirst(Terms::Of(options), &Link::CheckHealth);
  }

 private:
  absl::StatusOr<v1::ListModelsResponse> ListPage(const v1::ListModelsRequest& request,
                                                  const CallOptions& options) override {
    return Unary(&Stub::ListModels, request, options);
  }

  absl::StatusOr<v1::ListVariablesResponse> ListPage(const v1::ListVariablesRequest& request,
                                                     const CallOptions& options) override {
    return Unary(&Stub::ListVariables, request, options);
  }

  absl::StatusOr<v1::Update> RunQuery(const v1::Query& query, const CallOptions& options,
                                      const UpdateCallback& on_running) override {
    return queries_.Run(query, options, on_running);
  }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Unary(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                              Response*),
                                 const Request& request, const CallOptions& options) {
    const Terms terms = Terms::Of(options);
    return replicas_.OnAny(terms,
                           [&](const Link& link) { return link.Unary(method, request, terms); });
  }

  Replicas replicas_;
  Queries queries_;
};

}  // namespace
}  // namespace remote

std::unique_ptr<Client> Client::Connect(const std::string& addresses,
                                        const ConnectOptions& options) {
  return std::make_unique<remote::GrpcClient>(addresses, options);
}

}  // namespace bracket
