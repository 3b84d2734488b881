#pragma once

#include <compare>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace bracket::remote {

// One HOST:PORT of a client's list.
struct HostPort {
  std::string text;  // as it was given
  std::string host;
  std::string port;
};

// One address that a HostPort stands for.
struct Address {
  std::string given;    // the HostPort's text
  std::string numeric;  // 10.0.0.1:50051 or [::1]:50051; empty if the host has no address

  bool ipv6() const { return numeric.starts_with('['); }
  // For messages.
  std::string Label() const;
  auto operator<=>(const Address&) const = default;
};

// Empty for a target that only gRPC can resolve, such as unix:PATH.
absl::StatusOr<std::vector<HostPort>> ParseAddresses(const std::string& list);

// Asks the system's resolver. Each host has at least one entry, and its entries are sorted.
std::vector<Address> Resolve(const std::vector<HostPort>& hosts);

// Whether these can be more than one server. A host's IPv4 and IPv6 address count as one.
bool AreSeveral(const std::vector<Address>& addresses);

// The gRPC target for all of them. Empty if none is numeric.
std::string TargetOf(std::vector<Address> addresses);

}  // namespace bracket::remote
