#pragma once

#include <optional>
#include <string>

#include "server/access.h"
#include "server/http/api.h"

namespace bracket::server::http {

// The file of the dashboard at `path`, if there is one.
std::optional<Reply> PageFile(const std::string& path);

// Tells the page which options the CLI needs to reach this server, as a JSON object.
Route CliOptionsRoute(const std::string& grpc_address, const Access& access);

}  // namespace bracket::server::http
