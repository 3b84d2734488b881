#include "client/addresses.h"

#include <netdb.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace bracket::remote {
namespace {

absl::StatusOr<HostPort> ParseHostPort(absl::string_view text) {
  const size_t colon = text.rfind(':');
  const bool has_port = colon != absl::string_view::npos && !absl::EndsWith(text, "]");
  absl::string_view host = has_port ? text.substr(0, colon) : text;
  const bool bracketed = absl::ConsumePrefix(&host, "[") && absl::ConsumeSuffix(&host, "]");
  int port = 443;  // as in gRPC
  if (host.empty() || (!bracketed && absl::StrContains(host, ':')) ||
      (has_port && !absl::SimpleAtoi(text.substr(colon + 1), &port)) || port < 1 || port > 65535) {
    return absl::InvalidArgumentError(
        absl::StrCat("the address \"", absl::CHexEscape(text), "\" is not HOST:PORT"));
  }
  return HostPort{std::string(text), std::string(host), std::to_string(port)};
}

std::set<std::string> NumericAddresses(const HostPort& name) {
  const addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(name.host.c_str(), name.port.c_str(), &hints, &found) != 0) return {};
  std::set<std::string> addresses;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> host = {};
    getnameinfo(entry->ai_addr, entry->ai_addrlen, host.data(), host.size(), nullptr, 0,
                NI_NUMERICHOST);
    addresses.insert(entry->ai_family == AF_INET6 ? absl::StrCat("[", host.data(), "]:", name.port)
                                                  : absl::StrCat(host.data(), ":", name.port));
  }
  freeaddrinfo(found);
  return addresses;
}

}  // namespace

std::string Address::Label() const {
  return numeric.empty() || numeric == given ? given : absl::StrCat(given, " (", numeric, ")");
}

absl::StatusOr<std::vector<HostPort>> ParseAddresses(const std::string& list) {
  std::vector<HostPort> hosts;
  absl::string_view rest = absl::StripPrefix(list, "dns:///");
  if (list.starts_with("unix:") || list.starts_with("unix-abstract:") ||
      absl::StartsWith(rest, "dns://")) {
    return hosts;
  }
  for (const char* scheme : {"dns:", "ipv4:", "ipv6:"}) {
    if (std::count(rest.begin(), rest.end(), ':') > 1) absl::ConsumePrefix(&rest, scheme);
  }
  for (const absl::string_view text : absl::StrSplit(rest, ',')) {
    absl::StatusOr<HostPort> host = ParseHostPort(absl::StripAsciiWhitespace(text));
    if (!host.ok()) return host.status();
    hosts.push_back(*std::move(host));
  }
  return hosts;
}

std::vector<Address> Resolve(const std::vector<HostPort>& hosts) {
  std::vector<Address> addresses;
  for (const HostPort& host : hosts) {
    std::set<std::string> found = NumericAddresses(host);
    if (found.empty()) found.emplace();
    for (const std::string& numeric : found) addresses.push_back({host.text, numeric});
  }
  return addresses;
}

bool AreSeveral(const std::vector<Address>& addresses) {
  return addresses.size() > 2 ||
         (addresses.size() == 2 &&
          (addresses[0].given != addresses[1].given || addresses[0].ipv6() == addresses[1].ipv6()));
}

std::string TargetOf(std::vector<Address> addresses) {
  std::erase_if(addresses, [](const Address& address) { return address.numeric.empty(); });
  if (addresses.empty()) return "";
  // The first address is the first to connect, and would get the one call of every short program.
  std::shuffle(addresses.begin(), addresses.end(), std::minstd_rand(std::random_device()()));
  // A target has one family, and IPv6 can spell the other.
  const bool ipv6 = std::any_of(addresses.begin(), addresses.end(), std::mem_fn(&Address::ipv6));
  const auto append = [ipv6](std::string* target, const Address& address) {
    std::string numeric = address.numeric;
    if (ipv6 && !address.ipv6()) numeric.insert(numeric.find(':'), "]").insert(0, "[::ffff:");
    *target += numeric;
  };
  return (ipv6 ? "ipv6:" : "ipv4:") + absl::StrJoin(addresses, ",", append);
}

}  // namespace bracket::remote
