#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/http/exchange.h"

namespace bracket::server::http {

// Keeps other sites in a user's browser from reading from the server or acting on it.
class SiteGuard {
 public:
  // `hosts` are names such as bracket.example.org, and `origins` are as browsers write them, such
  // as https://example.org:3000. INVALID_ARGUMENT for an entry of another form.
  static absl::StatusOr<SiteGuard> Create(const std::vector<std::string>& hosts,
                                          const std::vector<std::string>& origins);

  // PERMISSION_DENIED unless both of these hold:
  // - Host is an IP address, localhost or a listed name. Any other may be a site that has pointed
  //   its own name at this server.
  // - The request comes from the server's own page, from a listed origin, or from no page at all.
  //   Any page may link to `/`.
  absl::Status Check(const Request& request) const;

  // The CORS headers that let the request's origin read the reply; none unless it is listed.
  Fields SharingHeaders(const Request& request) const;

 private:
  std::set<std::string> hosts_ = {"localhost"};
  std::set<std::string> origins_;
};

}  // namespace bracket::server::http
