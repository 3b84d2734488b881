#pragma once

#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"

namespace httplib {
class Server;
}

namespace bracket::server {

// Answers GET /healthz with 200 until it is destroyed.
class HttpServer {
 public:
  // Port 0 means any free one.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const std::string& host, int port);
  ~HttpServer();

  int port() const { return port_; }

 private:
  HttpServer(std::unique_ptr<httplib::Server> server, int port);

  const std::unique_ptr<httplib::Server> server_;
  const int port_;
  std::thread listener_;
};

}  // namespace bracket::server
