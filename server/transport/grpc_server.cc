#include "server/transport/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "absl/strings/str_cat.h"
#include "bracket/v1/bracket.grpc.pb.h"
#include "server/transport/grpc_handlers.h"

namespace bracket::server {
namespace {

constexpr int kLargestRequestBytes = 64 << 20;
constexpr int kMostOpenCalls = 2048;
constexpr double kQueryGraceSeconds = 15;
constexpr std::chrono::seconds kClientGrace(5);

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const Access& access) {
  if (!access.tls()) return grpc::InsecureServerCredentials();
  const Access::Tls& tls = *access.tls();
  grpc::SslServerCredentialsOptions options(
      tls.client_ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                            : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls.client_ca;
  options.pem_key_cert_pairs.push_back({tls.key, tls.cert});
  return grpc::SslServerCredentials(options);
}

// Pings find a client that vanished without closing, whose queries would otherwise run on.
void KeepAlive(grpc::ServerBuilder& builder) {
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 4'000);
}

class Listener final : public GrpcServer {
 public:
  Listener(Service& service, const std::string& address, const Access& access)
      : service_(service), handlers_(MakeHandlers(service, access)) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address, CredentialsOf(access), &port_);
    // Otherwise a second server on this port would silently take half of the connections.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    // This probe widens a stream's window to many megabytes, which wait outside the budget.
    builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    KeepAlive(builder);
    builder.SetMaxReceiveMessageSize(kLargestRequestBytes);
    builder.SetResourceQuota(grpc::ResourceQuota()
                                 .SetMaxThreads(kMostOpenCalls)
                                 .Resize(std::max<int64_t>(service.options().memory_bytes / 8,
                                                           int64_t{2} * kLargestRequestBytes)));
    // With fewer, a thread is started and ended for nearly every call.
    builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 16);
    builder.RegisterService(handlers_.get());
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) return;
    server_->GetHealthCheckService()->SetServingStatus(v1::InferenceService::service_full_name(),
                                                       true);
  }

  ~Listener() override {
    if (server_ == nullptr) return;
    server_->GetHealthCheckService()->Shutdown();
    service_.Shutdown();
    const Clock::time_point start = Clock::now();
    while (service_.active_jobs() > 0 && SecondsSince(start) < kQueryGraceSeconds) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    server_->Shutdown(std::chrono::system_clock::now() + kClientGrace);
  }

  bool listening() const { return server_ != nullptr; }
  int port() const override { return port_; }

 private:
  Service& service_;
  const std::unique_ptr<grpc::Service> handlers_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(Service& service,
                                                              const std::string& address,
                                                              const Access& access) {
  auto listener = std::make_unique<Listener>(service, address, access);
  if (listener->listening()) return listener;
  return absl::UnavailableError(absl::StrCat("cannot listen for gRPC on ", address,
                                             ": it is in use, or is no address of this machine"));
}

}  // namespace bracket::server
