#include "server/http/http_server.h"

#include <atomic>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/errors.h"
#include "server/http/api.h"
#include "server/http/listener.h"
#include "server/http/page.h"
#include "server/http/replies.h"
#include "server/http/site_guard.h"
#include "server/http/tls_context.h"

namespace bracket::server {
namespace http {
namespace {

constexpr std::pair<const char*, const char*> kGuardingHeaders[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"X-Frame-Options", "DENY"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cache-Control", "no-store"}};

// What one call holds until its reply is sent.
struct OpenCall {
  ~OpenCall() {
    if (counted_in != nullptr) --*counted_in;
  }

  Caller caller;
  std::atomic<int>* counted_in = nullptr;
};

class Router final : public HttpServer {
 public:
  Router(Service& service, Access access, SiteGuard guard, TlsContext tls)
      : service_(service),
        access_(std::move(access)),
        guard_(std::move(guard)),
        tls_(std::move(tls)),
        routes_(ServiceRoutes(service)) {}

  absl::Status Listen(const Options& options) {
    routes_["/api/GetCliOptions"] = CliOptionsRoute(options.grpc_address, access_);
    BRACKET_ASSIGN_OR_RETURN(listener_, Listener::Start(options.host, options.port, tls_.get(),
                                                        std::bind_front(&Router::Handle, this)));
    return absl::OkStatus();
  }

  int port() const override { return listener_->port(); }

 private:
  Reply Handle(const Request& request) {
    absl::StatusOr<Reply> routed = CatchBadAlloc([&] { return Dispatch(request); });
    Reply reply = routed.ok() ? *std::move(routed) : ErrorReply(routed.status());
    reply.headers.insert(std::begin(kGuardingHeaders), std::end(kGuardingHeaders));
    reply.headers.merge(guard_.SharingHeaders(request));
    return reply;
  }

  absl::StatusOr<Reply> Dispatch(const Request& request) {
    if (request.path == "/healthz") return Health();
    BRACKET_RETURN_IF_ERROR(NoteIfDenied(request, guard_.Check(request)));
    // A browser sends its preflight with no certificate and no token.
    if (request.method == "OPTIONS") return Reply();
    BRACKET_RETURN_IF_ERROR(NoteIfDenied(request, CheckCertificate(request)));
    // Nor can it send a token for the page, whose files say nothing of this server.
    if (auto file = PageFile(request.path); file && request.method == "GET")
      return *std::move(file);

    const auto found = routes_.find(request.path);
    if (found == routes_.end())
      return absl::NotFoundError(absl::StrCat("there is nothing at ", Quoted(request.path)));
    const Route& route = found->second;
    BRACKET_RETURN_IF_ERROR(
        NoteIfDenied(request, access_.Check(request.Header("authorization"), route.need)));
    if (request.method != route.method)
      return absl::InvalidArgumentError(absl::StrCat(request.path, " takes ", route.method));
    return Call(route, request);
  }

  absl::StatusOr<Reply> Call(const Route& route, const Request& request) {
    const auto call = std::make_shared<OpenCall>();
    call->caller = {.gone = request.gone, .peer = request.peer};
    if (route.lasting) {
      call->counted_in = &lasting_calls_;
      if (++lasting_calls_ > kMostLastingCalls) {
        return absl::UnavailableError(absl::StrCat("the HTTP port has its limit of ",
                                                   kMostLastingCalls, " queries and uploads"));
      }
    }
    BRACKET_ASSIGN_OR_RETURN(Reply reply, route.handle(request, call->caller));
    reply.held = call;
    return reply;
  }

  Reply Health() const {
    if (service_.serving()) return {.content_type = "text/plain", .body = "ok\n"};
    return {.status = 503, .content_type = "text/plain", .body = "not serving\n"};
  }

  absl::Status CheckCertificate(const Request& request) const {
    if (request.certified || access_.files().tls_client_ca.empty()) return absl::OkStatus();
    return absl::UnauthenticatedError("this server needs a client certificate");
  }

  absl::Status NoteIfDenied(const Request& request, absl::Status status) const {
    if (Observer* observer = service_.options().observer; observer != nullptr && !status.ok())
      observer->OnDenied(request.peer, request.path, status);
    return status;
  }

  Service& service_;
  const Access access_;
  const SiteGuard guard_;
  const TlsContext tls_;
  Routes routes_;
  std::atomic<int> lasting_calls_ = 0;
  std::unique_ptr<Listener> listener_;  // last, since its threads use all the rest
};

}  // namespace
}  // namespace http

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(Service& service,
                                                              const Access& access,
                                                              const Options& options) {
  std::vector<std::string> hosts = options.allowed_hosts;
  hosts.push_back(options.host);
  BRACKET_ASSIGN_OR_RETURN(auto guard, http::SiteGuard::Create(hosts, options.allowed_origins));
  BRACKET_ASSIGN_OR_RETURN(auto tls, http::LoadTlsContext(access.files()));
  auto router = std::make_unique<http::Router>(service, access, std::move(guard), std::move(tls));
  BRACKET_RETURN_IF_ERROR(router->Listen(options));
  return router;
}

}  // namespace bracket::server
