#pragma once

#include <openssl/types.h>

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/http/exchange.h"

namespace bracket::server::http {

// Speaks HTTP/1.1 on a port, with a thread and one request for each connection. One request is the
// most that is safe: cpp-httplib would read the body of a refused request as the next request.
class Listener {
 public:
  // Past this, the oldest one that has not sent a whole head is cut, or else new ones wait.
  static constexpr int kMostConnections = 256;

  using Handler = std::function<Reply(const Request&)>;

  // Port 0 means any free one. `tls` is null for plain text, and has to outlive the listener.
  static absl::StatusOr<std::unique_ptr<Listener>> Start(const std::string& host, int port,
                                                         SSL_CTX* tls, Handler handler);

  // Gives the open connections a few seconds to end, cuts them, and waits for their handlers.
  virtual ~Listener() = default;

  virtual int port() const = 0;
};

}  // namespace bracket::server::http
