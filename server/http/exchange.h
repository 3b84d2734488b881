#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"

// A request and its reply, apart from the HTTP library, whose header is slow to compile.
namespace bracket::server::http {

using Fields = std::map<std::string, std::string>;

struct Request {
  using Receive = std::function<absl::Status(std::string_view)>;

  // Empty if absent. The name is in lower case.
  std::string Header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }

  std::string method;  // HEAD is given as GET
  std::string path;
  Fields headers;
  Fields parameters;
  std::string peer;  // the client's address
  // The client showed a certificate that the server's client CA has signed.
  bool certified = false;
  // Whether the client has disconnected. It stays valid while the reply streams.
  std::function<bool()> gone;
  // POST only: passes on the body piece by piece, up to the first error.
  std::function<absl::Status(const Receive&)> read_body;
};

struct Reply {
  // Sends at once, and may block. False if the client has gone.
  using Write = std::function<bool(std::string_view)>;

  int status = 200;
  std::string content_type;
  std::string body;
  // In place of `body`: runs once the headers are sent.
  std::function<void(const Write&)> stream;
  Fields headers;
  // Released once the reply is sent.
  std::shared_ptr<void> held;
};

}  // namespace bracket::server::http
