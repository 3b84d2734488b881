#include "server/http/site_guard.h"

#include <arpa/inet.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "server/errors.h"

namespace bracket::server::http {
namespace {

// The host of HOST[:PORT] in lower case, without the brackets of an IPv6 address.
std::string HostName(const std::string& authority) {
  const bool bracketed = authority.starts_with('[');
  const size_t first = bracketed ? 1 : 0;
  return absl::AsciiStrToLower(
      authority.substr(first, authority.find(bracketed ? ']' : ':') - first));
}

bool IsIpAddress(const std::string& name) {
  in6_addr address;
  return inet_pton(AF_INET, name.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, name.c_str(), &address) == 1;
}

bool IsAuthority(const std::string& text) {
  return !HostName(text).empty() &&
         absl::AsciiStrToLower(text).find_first_not_of(
             "abcdefghijklmnopqrstuvwxyz0123456789.-_:[]") == std::string::npos;
}

// The HOST[:PORT] of an origin, without its scheme's default port. Empty if it is not of HTTP.
std::string AuthorityOf(absl::string_view origin) {
  if (absl::ConsumePrefix(&origin, "http://")) return std::string(absl::StripSuffix(origin, ":80"));
  if (absl::ConsumePrefix(&origin, "https://"))
    return std::string(absl::StripSuffix(origin, ":443"));
  return "";
}

}  // namespace

absl::StatusOr<SiteGuard> SiteGuard::Create(const std::vector<std::string>& hosts,
                                            const std::vector<std::string>& origins) {
  SiteGuard guard;
  for (const std::string& host : hosts) {
    if (IsIpAddress(host)) continue;
    if (!IsAuthority(host)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "--allow-host: ", Quoted(host), " is not a host name, such as bracket.example.org"));
    }
    guard.hosts_.insert(HostName(host));
  }
  for (const std::string& entry : origins) {
    const std::string origin = absl::AsciiStrToLower(absl::StripSuffix(entry, "/"));
    const std::string authority = AuthorityOf(origin);
    if (!IsAuthority(authority)) {
      return absl::InvalidArgumentError(
          absl::StrCat("--allow-origin: ", Quoted(entry),
                       " is not an origin, such as https://example.org:3000"));
    }
    guard.origins_.insert(origin.substr(0, origin.find("//") + 2) + authority);
  }
  return guard;
}

absl::Status SiteGuard::Check(const Request& request) const {
  const std::string host = absl::AsciiStrToLower(request.Header("host"));
  if (const std::string name = HostName(host); !IsIpAddress(name) && !hosts_.contains(name)) {
    return absl::PermissionDeniedError(
        absl::StrCat("Host: ", Quoted(name), " is not a name of this server; see --allow-host"));
  }
  if (request.headers.contains("origin")) {
    // The scheme is not compared, since a proxy may have ended TLS.
    const std::string origin = request.Header("origin");
    if (AuthorityOf(origin) == host || origins_.contains(origin)) return absl::OkStatus();
    return absl::PermissionDeniedError(
        absl::StrCat("Origin: ", Quoted(origin), " is another site; see --allow-origin"));
  }
  // Images, scripts and links carry no Origin, but could still hold a watcher's place.
  const std::string site = request.Header("sec-fetch-site");
  if (site.empty() || site == "none" || site == "same-origin" || request.path == "/")
    return absl::OkStatus();
  return absl::PermissionDeniedError("Sec-Fetch-Site: the request comes from another site");
}

Fields SiteGuard::SharingHeaders(const Request& request) const {
  const std::string origin = request.Header("origin");
  if (!origins_.contains(origin)) return {};
  return {{"Access-Control-Allow-Origin", origin},
          {"Access-Control-Allow-Credentials", "true"},  // for client certificates
          {"Access-Control-Allow-Headers", "Authorization, Content-Type"},
          {"Access-Control-Allow-Methods", "GET, POST"},
          {"Access-Control-Max-Age", "600"}};
}

}  // namespace bracket::server::http
