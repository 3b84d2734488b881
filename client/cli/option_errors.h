#pragma once

#include <string>

#include "absl/status/status.h"
#include "client/cli/arguments.h"

namespace bracket::cli {

// The message of `error`, in which a request's field at the start becomes the option that sets it.
std::string InTermsOfOptions(const absl::Status& error, const Arguments& arguments);

}  // namespace bracket::cli
