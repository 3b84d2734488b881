#pragma once

#include <memory>

#include "client/client.h"
#include "server/service.h"

namespace bracket::cli {

// A client with a service of its own in this process. It starts no part of gRPC.
std::unique_ptr<Client> LocalClient(const server::Service::Options& options);

}  // namespace bracket::cli
