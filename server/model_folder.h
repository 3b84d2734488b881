#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/service.h"

namespace bracket::server {

// Loads each model file in `folder` under the name that ModelNameOfFile gives it, and ignores other
// files. Returns one line for each warning, bad file and clash of names: of files with one name,
// the first in byte order is served. Fails only if the folder cannot be listed.
absl::StatusOr<std::vector<std::string>> LoadModelFolder(Service& service,
                                                         const std::string& folder);

}  // namespace bracket::server
