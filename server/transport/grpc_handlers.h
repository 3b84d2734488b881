#pragma once

#include <memory>

#include "server/access.h"
#include "server/service.h"

namespace grpc {
class Service;
}

namespace bracket::server {

// The API's gRPC handlers, which check `access`, translate, and leave the rest to `service`.
std::unique_ptr<grpc::Service> MakeHandlers(Service& service, const Access& access);

}  // namespace bracket::server
