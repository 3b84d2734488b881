// bracket: the command-line client. Without --server it runs the service in its own process.

#include <hwy/nanobenchmark.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

#include "client/cli/arguments.h"
#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/local_client.h"
#include "server/errors.h"

// As it loads, libhwy 1.0 spends 4 ms in this function to calibrate a benchmarking timer that
// Bracket never uses. That is most of a small query's time, so the program's own definition takes
// its place.
uint64_t hwy::platform::TimerResolution() { return 1; }

namespace bracket::cli {
namespace {

std::unique_ptr<Client> MakeClient(const Arguments& arguments) {
  if (!arguments.server.empty()) return Client::Connect(arguments.server);
  server::Service::Options options{.long_lived = false};
  const v1::Limits& limits = arguments.query.limits();
  if (limits.has_threads()) options.threads = limits.threads();
  if (limits.has_memory_bytes()) options.memory_bytes = limits.memory_bytes();
  return LocalClient(options);
}

ExitStatus Conclude(const absl::StatusOr<ExitStatus>& result, const Arguments& arguments) {
  if (std::ferror(stdout)) {
    Complain("cannot write to standard output");
    return kFailed;
  }
  if (result.ok()) return *result;
  const absl::Status& error = result.status();
  Complain(InTermsOfOptions(error, arguments));
  const bool bad_input = absl::IsInvalidArgument(error) || absl::IsNotFound(error) ||
                         absl::IsAlreadyExists(error) || absl::IsFailedPrecondition(error);
  return bad_input ? kBadInput : kFailed;
}

[[noreturn]] void Run(const Arguments& arguments, Clock::time_point start) {
  const std::unique_ptr<Client> client = MakeClient(arguments);
  const absl::StatusOr<ExitStatus> result = server::CatchBadAlloc([&] {
    return arguments.command == Command::kGenerate ? RunGenerate(arguments)
                                                   : RunCommand(arguments, *client, start);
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
