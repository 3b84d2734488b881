#include "server/transport/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <chrono>

#include "absl/strings/str_cat.h"
#include "bracket/v1/bracket.grpc.pb.h"
#include "server/errors.h"

namespace bracket::server {
namespace {

constexpr int kLargestRequestBytes = 64 << 20;
constexpr int kMostOpenCalls = 2048;
constexpr std::chrono::seconds kShutdownGrace(5);

grpc::Status ToGrpc(const absl::Status& status) {
  // Clients drop a status whose message outgrows 8 KiB once it is percent-encoded.
  constexpr size_t kLongestMessage = 2000;
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, kLongestMessage))};
}

template <typename Response, typename Call>
grpc::Status Respond(Response* response, const Call& call) {
  absl::StatusOr<Response> result = CatchBadAlloc(call);
  if (!result.ok()) return ToGrpc(result.status());
  *response = *std::move(result);
  return grpc::Status::OK;
}

Caller CallerOf(grpc::ServerContext* context) {
  const std::chrono::duration<double> left = context->deadline() - std::chrono::system_clock::now();
  return {.seconds_left = left.count(), .gone = [context] { return context->IsCancelled(); }};
}

// These are gRPC's blocking handlers, each call on a thread of its own. The threads behind its
// callback API sleep for 100 ms after every idle second, which would delay first bounds and
// cancels.
class Handlers final : public v1::InferenceService::Service {
 public:
  explicit Handlers(server::Service& service) : service_(service) {}

  grpc::Status LoadModel(grpc::ServerContext*, grpc::ServerReader<v1::LoadModelRequest>* reader,
                         v1::LoadModelResponse* response) override {
    return Respond(response, [&] { return Upload(*reader); });
  }

  grpc::Status UnloadModel(grpc::ServerContext*, const v1::UnloadModelRequest* request,
                           v1::UnloadModelResponse*) override {
    return ToGrpc(service_.UnloadModel(request->name()));
  }

  grpc::Status ListModels(grpc::ServerContext*, const v1::ListModelsRequest* request,
                          v1::ListModelsResponse* response) override {
    return Respond(response, [&] { return service_.ListModels(*request); });
  }

  grpc::Status DescribeModel(grpc::ServerContext* context, const v1::DescribeModelRequest* request,
                             v1::ModelDescription* response) override {
    return Respond(response,
                   [&] { return service_.DescribeModel(request->name(), CallerOf(context)); });
  }

  grpc::Status CompileModel(grpc::ServerContext* context, const v1::Query* request,
                            v1::CompileModelResponse* response) override {
    return Respond(response, [&] { return service_.CompileModel(*request, CallerOf(context)); });
  }

  grpc::Status GetBucketErrors(grpc::ServerContext* context, const v1::Query* request,
                               v1::BucketErrors* response) override {
    return Respond(response, [&] { return service_.GetBucketErrors(*request, CallerOf(context)); });
  }

  grpc::Status StreamSolve(grpc::ServerContext* context, const v1::Query* request,
                           grpc::ServerWriter<v1::Update>* writer) override {
    // A write fails only when the caller is gone, which the service notices by itself.
    const auto write = [writer](const v1::Update& update) { writer->Write(update); };
    const absl::StatusOr<v1::Update> last =
        CatchBadAlloc([&] { return service_.Solve(*request, CallerOf(context), write); });
    if (last.ok()) writer->WriteLast(*last, grpc::WriteOptions());
    return ToGrpc(last.status());
  }

  grpc::Status Solve(grpc::ServerContext* context, const v1::Query* request,
                     v1::Update* response) override {
    return Respond(response, [&] { return service_.Solve(*request, CallerOf(context)); });
  }

  grpc::Status StopQuery(grpc::ServerContext*, const v1::StopQueryRequest* request,
                         v1::StopQueryResponse*) override {
    return ToGrpc(service_.StopQuery(request->query_id()));
  }

 private:
  absl::StatusOr<v1::LoadModelResponse> Upload(grpc::ServerReader<v1::LoadModelRequest>& reader) {
    v1::LoadModelRequest chunk;
    reader.Read(&chunk);  // an empty stream fails as one without a name does
    BRACKET_RETURN_IF_ERROR(service_.CheckLoad(chunk));
    const v1::LoadModelRequest header = chunk;
    const int64_t limit = service_.options().memory_bytes;
    std::string bytes;
    do {
      if (bytes.size() + chunk.data().size() > limit) {
        return absl::ResourceExhaustedError(
            absl::StrCat("data: the file exceeds the server's memory of ", limit, " bytes"));
      }
      bytes += chunk.data();
      if (chunk.finish()) return service_.LoadModel(header, bytes);
    } while (reader.Read(&chunk));
    return absl::InvalidArgumentError(absl::StrCat("finish: the upload ended after ", bytes.size(),
                                                   " bytes without a message that sets it"));
  }

  server::Service& service_;
};

class Listener final : public GrpcServer {
 public:
  Listener(Service& service, const std::string& address) : service_(service), handlers_(service) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port_);
    // Otherwise a second server on this port would silently take half of the connections.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.SetMaxReceiveMessageSize(kLargestRequestBytes);
    builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMostOpenCalls));
    builder.RegisterService(&handlers_);
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) return;
    server_->GetHealthCheckService()->SetServingStatus(v1::InferenceService::service_full_name(),
                                                       true);
  }

  ~Listener() override {
    if (server_ == nullptr) return;
    server_->GetHealthCheckService()->Shutdown();
    service_.Shutdown();
    server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  }

  bool listening() const { return server_ != nullptr; }
  int port() const override { return port_; }

 private:
  Service& service_;
  Handlers handlers_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(Service& service,
                                                              const std::string& address) {
  auto listener = std::make_unique<Listener>(service, address);
  if (listener->listening()) return listener;
  return absl::UnavailableError(absl::StrCat("cannot listen for gRPC on ", address,
                                             ": it is in use, or is no address of this machine"));
}

}  // namespace bracket::server
