#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/arguments.h"
#include "client/cli/console.h"
#include "client/client.h"
#include "lib/runtime/stop.h"
#include "server/json.h"

// Each command prints its result, and leaves an error for its caller to print.
namespace bracket::cli {

enum ExitStatus { kAnswered = 0, kFailed = 1, kBadInput = 2, kImpossible = 3 };

// The five tasks, `compile` and `info`. --time counts from `start`.
absl::StatusOr<ExitStatus> RunQuery(const Arguments& arguments, Client& client,
                                    Clock::time_point start);
absl::StatusOr<ExitStatus> RunBatch(const Arguments& arguments, Client& client);

absl::StatusOr<ExitStatus> RunLoad(const Arguments& arguments, Client& client);
absl::StatusOr<ExitStatus> RunUnload(const Arguments& arguments, Client& client);
absl::StatusOr<ExitStatus> RunList(const Arguments& arguments, Client& client);
absl::StatusOr<ExitStatus> RunWatch(const Arguments& arguments, Client& client);
absl::StatusOr<ExitStatus> RunStatus(const Arguments& arguments, Client& client);
absl::StatusOr<ExitStatus> RunHealth(Client& client);

absl::StatusOr<ExitStatus> RunConvert(const Arguments& arguments);
absl::StatusOr<ExitStatus> RunGenerate(const Arguments& arguments);

// Prints a call's response and its warnings.
template <typename Message>
absl::StatusOr<ExitStatus> Show(const absl::StatusOr<Message>& result, Format format,
                                std::string (*text)(const Message&)) {
  if (!result.ok()) return result.status();
  if constexpr (requires { result->warnings(); }) PrintWarnings(*result);
  Print(format == Format::kJson ? server::JsonLine(*result) : text(*result));
  return kAnswered;
}

// The same for a list, which in JSON has one line for each item.
template <typename Item>
absl::StatusOr<ExitStatus> Show(const absl::StatusOr<std::vector<Item>>& items, Format format,
                                std::string (*text)(const std::vector<Item>&)) {
  if (!items.ok()) return items.status();
  if (format == Format::kJson) {
    for (const Item& item : *items) Print(server::JsonLine(item));
  } else {
    Print(text(*items));
  }
  return kAnswered;
}

}  // namespace bracket::cli
