#include "server/http/page.h"

#include "server/dashboard/assets.h"
#include "server/http/replies.h"

namespace bracket::server::http {
namespace {

const char* ContentTypeOf(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

}  // namespace

std::optional<Reply> PageFile(const std::string& path) {
  if (!path.starts_with('/')) return std::nullopt;
  const std::string name = path == "/" ? "index.html" : path.substr(1);
  for (const Asset& asset : DashboardAssets()) {
    if (asset.name == name)
      return Reply{.content_type = ContentTypeOf(name), .body = std::string(asset.content)};
  }
  return std::nullopt;
}

Route CliOptionsRoute(const std::string& grpc_address, const Access& access) {
  // The files are the user's own, so these only stand for them.
  Fields options = {{"--server", grpc_address}};
  if (!access.files().token.empty()) options["--token-file"] = "TOKEN_FILE";
  if (access.tls()) options["--tls-ca"] = "CA_FILE";
  if (!access.files().tls_client_ca.empty())
    options.insert({{"--tls-cert", "CERT_FILE"}, {"--tls-key", "KEY_FILE"}});
  return {.handle = [json = JsonObject(options)](const Request&, const Caller&) {
    return JsonReply(json);
  }};
}

}  // namespace bracket::server::http
