// bracket: the command-line client. Without --server it runs the service in its own process.

#include <hwy/nanobenchmark.h>

#include <cstdlib>
#include <memory>

#include "client/cli/arguments.h"
#include "client/cli/commands.h"
#include "client/cli/connect.h"
#include "client/cli/console.h"
#include "client/cli/option_errors.h"
#include "server/errors.h"

// As it loads, libhwy 1.0 spends 4 ms in this function to calibrate a benchmarking timer that
// Bracket never uses. That is most of a small query's time, so the program's own definition takes
// its place.
uint64_t hwy::platform::TimerResolution() { return 1; }

namespace bracket::cli {
namespace {

absl::StatusOr<ExitStatus> RunOnService(const Arguments& arguments, Client& client,
                                        Clock::time_point start) {
  switch (arguments.command) {
    case Command::kLoad:
      return RunLoad(arguments, client);
    case Command::kUnload:
      return RunUnload(arguments, client);
    case Command::kList:
      return RunList(arguments, client);
    case Command::kWatch:
      return RunWatch(arguments, client);
    case Command::kStatus:
      return RunStatus(arguments, client);
    case Command::kHealth:
      return RunHealth(client);
    case Command::kBatch:
      return RunBatch(arguments, client);
    default:
      return RunQuery(arguments, client, start);
  }
}

ExitStatus Conclude(const absl::StatusOr<ExitStatus>& result, const Arguments& arguments) {
  absl::Status error = OutputStatus();
  error.Update(result.status());
  if (error.ok()) return *result;
  Complain(InTermsOfOptions(error, arguments));
  const bool bad_input = absl::IsInvalidArgument(error) || absl::IsNotFound(error) ||
                         absl::IsAlreadyExists(error) || absl::IsFailedPrecondition(error);
  return bad_input ? kBadInput : kFailed;
}

[[noreturn]] void Run(const Arguments& arguments, Clock::time_point start) {
  std::unique_ptr<Client> client;
  const auto result = server::CatchBadAlloc([&]() -> absl::StatusOr<ExitStatus> {
    if (arguments.command == Command::kGenerate) return RunGenerate(arguments);
    if (arguments.command == Command::kConvert) return RunConvert(arguments);
    BRACKET_ASSIGN_OR_RETURN(client, MakeClient(arguments));
    return RunOnService(arguments, *client, start);
  });
  // All output is flushed, and freeing the model or shutting gRPC down would only take time.
  std::_Exit(Conclude(result, arguments));
}

}  // namespace
}  // namespace bracket::cli

int main(int argc, char** argv) {
  const auto start = bracket::Clock::now();
  bracket::cli::Arguments arguments;
  if (const auto status = bracket::cli::ParseArguments(argc, argv, arguments)) return *status;
  bracket::cli::Run(arguments, start);
}
