#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "bracket/v1/bracket.grpc.pb.h"
#include "client/client.h"

namespace bracket {
namespace {

constexpr size_t kChunkBytes = 1 << 20;

// The context of one call, under its options.
class Call {
 public:
  explicit Call(const CallOptions& options)
      : canceller_(options.cancel, [this] { context_.TryCancel(); }) {
    if (options.timeout) context_.set_deadline(std::chrono::system_clock::now() + *options.timeout);
  }

  grpc::ClientContext* context() { return &context_; }

 private:
  grpc::ClientContext context_;
  std::stop_callback<std::function<void()>> canceller_;
};

class GrpcClient final : public Client {
 public:
  explicit GrpcClient(const std::string& address) : address_(address) {
    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(-1);
    // A proxy that is set for the web would otherwise get even loopback calls.
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    stub_ = v1::InferenceService::NewStub(
        grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  }

  absl::StatusOr<v1::LoadModelResponse> LoadModel(const v1::LoadModelRequest& header,
                                                  std::string_view bytes,
                                                  const CallOptions& options) override {
    Call call(options);
    v1::LoadModelResponse response;
    const auto writer = stub_->LoadModel(call.context(), &response);
    for (v1::LoadModelRequest chunk = header;; chunk.Clear()) {
      chunk.set_data(bytes.data(), std::min(bytes.size(), kChunkBytes));
      bytes.remove_prefix(chunk.data().size());
      chunk.set_finish(bytes.empty());
      if (!writer->Write(chunk) || chunk.finish()) break;  // Finish says why a write failed
    }
    writer->WritesDone();
    const grpc::Status status = writer->Finish();
    return Result(status, std::move(response));
  }

  absl::Status UnloadModel(const std::string& name, const CallOptions& options) override {
    v1::UnloadModelRequest request;
    request.set_name(name);
    return Unary(&Stub::UnloadModel, request, options).status();
  }

  absl::StatusOr<v1::ModelDescription> DescribeModel(const std::string& name,
                                                     const CallOptions& options) override {
    v1::DescribeModelRequest request;
    request.set_name(name);
    return Unary(&Stub::DescribeModel, request, options);
  }

  absl::StatusOr<v1::CompileModelResponse> CompileModel(const v1::Query& query,
                                                        const CallOptions& options) override {
    return Unary(&Stub::CompileModel, query, options);
  }

  absl::StatusOr<v1::BucketErrors> GetBucketErrors(const v1::Query& query,
                                                   const CallOptions& options) override {
    return Unary(&Stub::GetBucketErrors, query, options);
  }

  absl::Status StopQuery(const std::string& query_id, const CallOptions& options) override {
    v1::StopQueryRequest request;
    request.set_query_id(query_id);
    return Unary(&Stub::StopQuery, request, options).status();
  }

 private:
  using Stub = v1::InferenceService::Stub;

  absl::StatusOr<v1::ListModelsResponse> ListPage(const v1::ListModelsRequest& request,
                                                  const CallOptions& options) override {
    return Unary(&Stub::ListModels, request, options);
  }

  absl::StatusOr<v1::Update> RunQuery(const v1::Query& query, const CallOptions& options,
                                      const UpdateCallback& on_running) override {
    if (!on_running) return Unary(&Stub::Solve, query, options);
    Call call(options);
    const auto reader = stub_->StreamSolve(call.context(), query);
    v1::Update last;
    for (v1::Update update; reader->Read(&update);) {
      if (update.outcome() == v1::OUTCOME_RUNNING) {
        on_running(update);
      } else {
        last.Swap(&update);
      }
    }
    return Result(reader->Finish(), std::move(last));
  }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Unary(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                              Response*),
                                 const Request& request, const CallOptions& options) {
    Call call(options);
    Response response;
    const grpc::Status status = (*stub_.*method)(call.context(), request, &response);
    return Result(status, std::move(response));
  }

  template <typename Response>
  absl::StatusOr<Response> Result(const grpc::Status& status, Response response) const {
    if (status.ok()) return response;
    const auto code = static_cast<absl::StatusCode>(status.error_code());
    if (code != absl::StatusCode::kUnavailable) return absl::Status(code, status.error_message());
    return absl::UnavailableError(
        absl::StrCat("the server at ", address_, " is unavailable: ", status.error_message()));
  }

  const std::string address_;
  std::unique_ptr<Stub> stub_;
};

}  // namespace

std::unique_ptr<Client> Client::Connect(const std::string& address) {
  return std::make_unique<GrpcClient>(address);
}

}  // namespace bracket
