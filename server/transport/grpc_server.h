#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/service.h"

namespace bracket::server {

// Serves a Service over gRPC, with standard health and reflection, until it is destroyed.
class GrpcServer {
 public:
  // `address` is HOST:PORT, where port 0 means any free one. `service` must outlive the server.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(Service& service,
                                                           const std::string& address);
  // Reports that it is not serving, shuts the service down, and waits a few seconds at most for
  // clients to take their last answers.
  virtual ~GrpcServer() = default;

  virtual int port() const = 0;
};

}  // namespace bracket::server
