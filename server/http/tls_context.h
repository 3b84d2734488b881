#pragma once

#include <openssl/types.h>

#include <memory>

#include "absl/status/statusor.h"
#include "server/access.h"

namespace bracket::server::http {

using TlsContext = std::shared_ptr<SSL_CTX>;

// Null if `files` has no certificate. With a client CA, a client may still connect without a
// certificate, as a health probe does, but not with a bad one. INVALID_ARGUMENT names the file that
// cannot serve.
absl::StatusOr<TlsContext> LoadTlsContext(const Access::Files& files);

}  // namespace bracket::server::http
