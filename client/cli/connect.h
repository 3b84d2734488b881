#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "client/cli/arguments.h"
#include "client/client.h"

namespace bracket::cli {

// A client of --server, or without that of a service in this process.
absl::StatusOr<std::unique_ptr<Client>> MakeClient(const Arguments& arguments);

}  // namespace bracket::cli
