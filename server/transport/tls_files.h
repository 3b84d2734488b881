#pragma once

#include "absl/status/status.h"
#include "server/access.h"

namespace bracket::server {

// INVALID_ARGUMENT names the TLS file that cannot serve. gRPC would only fail to listen.
absl::Status CheckTlsFiles(const Access::Files& files);

}  // namespace bracket::server
