#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/access.h"
#include "server/service.h"

namespace bracket::server {

// Serves a Service over gRPC, with standard health and reflection, until it is destroyed.
class GrpcServer {
 public:
  // `address` is HOST:PORT, where port 0 means any free one. `service` must outlive the server.
  // Health and reflection need no token.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(Service& service,
                                                           const std::string& address,
                                                           const Access& access = {});
  // Reports that it is not serving, shuts the service down, waits for the queries to end, and then
  // a few seconds at most for clients to take their last answers.
  virtual ~GrpcServer() = default;

  virtual int port() const = 0;
};

}  // namespace bracket::server
