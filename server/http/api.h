#pragma once

#include <functional>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "server/access.h"
#include "server/http/exchange.h"
#include "server/service.h"

namespace bracket::server::http {

struct Route {
  std::string method = "POST";
  Access::Need need = Access::Need::kRead;
  // It may wait for a worker or read a whole model, so only so many may be open at once.
  bool lasting = false;
  // The Caller outlives the reply.
  std::function<absl::StatusOr<Reply>(const Request&, const Caller&)> handle;
};

using Routes = std::map<std::string, Route>;  // by path

// /metrics, /events, and the service's calls in protobuf's JSON under /api/.
Routes ServiceRoutes(Service& service);

}  // namespace bracket::server::http
