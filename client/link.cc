#include "client/link.h"

#include <google/protobuf/empty.pb.h>
#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace bracket::remote {
namespace {

constexpr size_t kChunkBytes = 1 << 20;

std::shared_ptr<grpc::ChannelCredentials> Credentials(const ConnectOptions& options) {
  if (!options.tls) return grpc::InsecureChannelCredentials();
  return grpc::SslCredentials({options.tls_ca, options.tls_key, options.tls_certificate});
}

grpc::ChannelArguments ChannelArguments(const ConnectOptions& options) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetLoadBalancingPolicyName("round_robin");
  if (!options.tls_name.empty()) arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, options.tls_name);
  // A proxy that is set for the web would otherwise get even loopback calls.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // gRPC's own retries end with a stream's first message, so the client has its own.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // A new link tries to connect at once, whatever failed on another.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Pings find a machine that vanished. The server has to allow them this often.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return arguments;
}

}  // namespace

Link::Call::Call(const Link& link, const Terms& terms)
    : link_(link), cancel_(terms.cancel), canceller_(cancel_, [this] { context_.TryCancel(); }) {
  context_.set_deadline(terms.deadline);
  if (!link.authorization_.empty()) context_.AddMetadata("authorization", link.authorization_);
}

absl::Status Link::Call::StatusOf(const grpc::Status& status) const {
  if (status.ok()) return absl::OkStatus();
  if (cancel_.stop_requested()) return absl::CancelledError("the call was cancelled");
  if (status.error_code() == grpc::UNAVAILABLE) {
    return absl::UnavailableError(
        absl::StrCat("the server at ", link_.label_, " is unavailable: ", status.error_message()));
  }
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

absl::Status Link::Check(const ConnectOptions& options) {
  if (!std::all_of(options.token.begin(), options.token.end(), absl::ascii_isprint)) {
    return absl::InvalidArgumentError("token: it must be one line of printable ASCII");
  }
  if (options.tls_certificate.empty() != options.tls_key.empty()) {
    return absl::InvalidArgumentError("tls_key: mutual TLS needs both a certificate and its key");
  }
  for (const auto& [field, text] : {std::pair("tls_ca", &options.tls_ca),
                                    std::pair("tls_certificate", &options.tls_certificate),
                                    std::pair("tls_key", &options.tls_key)}) {
    if (text->empty() || absl::StrContains(*text, "-----BEGIN ")) continue;
    return absl::InvalidArgumentError(absl::StrCat(field, ": it is not PEM text"));
  }
  return absl::OkStatus();
}

Link::Link(const std::string& target, std::string label, const ConnectOptions& options)
    : label_(std::move(label)),
      authorization_(options.token.empty() ? "" : "Bearer " + options.token),
      channel_(grpc::CreateCustomChannel(target, Credentials(options), ChannelArguments(options))),
      stub_(v1::InferenceService::NewStub(channel_)) {}

absl::StatusOr<v1::LoadModelResponse> Link::Upload(const v1::LoadModelRequest& header,
                                                   std::string_view bytes,
                                                   const Terms& terms) const {
  Call call(*this, terms);
  v1::LoadModelResponse response;
  const auto writer = stub_->LoadModel(call.context(), &response);
  for (v1::LoadModelRequest chunk = header;; chunk.Clear()) {
    chunk.set_data(bytes.data(), std::min(bytes.size(), kChunkBytes));
    bytes.remove_prefix(chunk.data().size());
    chunk.set_finish(bytes.empty());
    if (!writer->Write(chunk) || chunk.finish()) break;  // Finish says why a write failed
  }
  writer->WritesDone();
  return call.Result(writer->Finish(), response);
}

absl::Status Link::CheckHealth(const Terms& terms) const {
  // gRPC ships no stub for its health service. On the wire, these two are its request for the whole
  // server and its response.
  using Request = google::protobuf::Empty;
  using Response = google::protobuf::Int32Value;
  constexpr int kServing = 1;

  grpc::CompletionQueue queue;
  Call call(*this, terms);
  const auto reader = grpc::TemplatedGenericStub<Request, Response>(channel_).PrepareUnaryCall(
      call.context(), "/grpc.health.v1.Health/Check", Request(), &queue);
  Response response;
  grpc::Status status;
  reader->StartCall();
  reader->Finish(&response, &status, &response);
  void* tag = nullptr;
  bool done = false;
  queue.Next(&tag, &done);
  if (status.ok() && response.value() != kServing)
    status = {grpc::UNAVAILABLE, "it is not serving"};
  return call.StatusOf(status);
}

}  // namespace bracket::remote
