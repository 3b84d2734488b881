#pragma once

#include "absl/status/statusor.h"
#include "client/cli/arguments.h"
#include "client/client.h"
#include "lib/runtime/stop.h"

namespace bracket::cli {

enum ExitStatus { kAnswered = 0, kFailed = 1, kBadInput = 2, kImpossible = 3 };

// Runs any command but `generate`, and prints its result. --time counts from `start`.
absl::StatusOr<ExitStatus> RunCommand(const Arguments& arguments, Client& client,
                                      Clock::time_point start);

absl::StatusOr<ExitStatus> RunGenerate(const Arguments& arguments);

}  // namespace bracket::cli
