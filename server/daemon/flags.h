#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/access.h"
#include "server/service.h"

namespace bracket::server {

struct Address {
  std::string host;  // an IPv6 address has its brackets
  int port = 0;

  std::string Text() const;
  std::string BareHost() const;
  // Whether the host resolves, and to loopback addresses alone.
  bool IsLoopback() const;
};

// The options of bracketd.
struct Flags {
  Address grpc{"127.0.0.1", 50051};
  Address http{"127.0.0.1", 8080};
  Service::Options service;
  Access::Files access;
  bool allow_unauthenticated = false;
  std::vector<std::string> allowed_hosts;
  std::vector<std::string> allowed_origins;
};

// Reads the command line, and the environment for what that leaves out. Returns an exit status if
// the program is done: it has printed help, or the usage is bad.
std::optional<int> ParseFlags(int argc, char** argv, Flags& flags);

}  // namespace bracket::server
