#pragma once

#include <string>

#include "absl/status/status.h"
#include "server/http/exchange.h"

namespace bracket::server::http {

// A JSON object of strings.
std::string JsonObject(const Fields& fields);

// {"code": "NOT_FOUND", "message": "..."}
std::string ErrorJson(const absl::Status& status);

Reply JsonReply(std::string json);

// ErrorJson, under the HTTP status that stands for the code.
Reply ErrorReply(const absl::Status& status);

}  // namespace bracket::server::http
