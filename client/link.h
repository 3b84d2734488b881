#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "bracket/v1/bracket.grpc.pb.h"
#include "client/client.h"
#include "client/terms.h"

namespace bracket::remote {

using Stub = v1::InferenceService::Stub;

// A channel to one replica or to all. Each method is one attempt. Thread-safe.
class Link {
 public:
  // The context of one attempt.
  class Call {
   public:
    Call(const Link& link, const Terms& terms);

    grpc::ClientContext* context() { return &context_; }
    // UNAVAILABLE names the server.
    absl::Status StatusOf(const grpc::Status& status) const;

    template <typename Response>
    absl::StatusOr<Response> Result(const grpc::Status& status, Response& response) const {
      if (status.ok()) return std::move(response);
      return StatusOf(status);
    }

   private:
    const Link& link_;
    const std::stop_token cancel_;
    grpc::ClientContext context_;
    const OnStop canceller_;
  };

  // gRPC aborts on some bad options, so pass none to a Link that fail here.
  static absl::Status Check(const ConnectOptions& options);

  // `target` is gRPC's, and `label` is for messages.
  Link(const std::string& target, std::string label, const ConnectOptions& options);

  Stub& stub() const { return *stub_; }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Unary(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                              Response*),
                                 const Request& request, const Terms& terms) const {
    Call call(*this, terms);
    Response response;
    return call.Result((stub().*method)(call.context(), request, &response), response);
  }

  absl::StatusOr<v1::LoadModelResponse> Upload(const v1::LoadModelRequest& header,
                                               std::string_view bytes, const Terms& terms) const;
  absl::Status CheckHealth(const Terms& terms) const;

 private:
  const std::string label_;
  const std::string authorization_;
  const std::shared_ptr<grpc::Channel> channel_;
  const std::unique_ptr<Stub> stub_;
};

}  // namespace bracket::remote
