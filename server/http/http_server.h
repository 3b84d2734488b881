#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/access.h"
#include "server/service.h"

namespace bracket::server {

// The HTTP port, as docs/dashboard.md describes it: health, metrics, events, the page and its
// calls.
class HttpServer {
 public:
  // Queries, compilations and uploads that may be open at once. With the watchers, they leave half
  // of the connections for short calls.
  static constexpr int kMostLastingCalls = 64;

  struct Options {
    std::string host = "127.0.0.1";  // without brackets
    int port = 0;                    // 0 means any free one
    // See http::SiteGuard.
    std::vector<std::string> allowed_hosts;
    std::vector<std::string> allowed_origins;
    // HOST:PORT, for the command line that the page shows.
    std::string grpc_address;
  };

  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(Service& service, const Access& access,
                                                           const Options& options);

  // Shut the service down first, so that open streams get their last updates and end.
  virtual ~HttpServer() = default;

  virtual int port() const = 0;
};

}  // namespace bracket::server
