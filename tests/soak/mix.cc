#include <algorithm>
#include <csignal>
#include <cstdio>

#include "server/machine.h"
#include "tests/client/process.h"
#include "tests/soak/mixed_client.h"
#include "tests/soak/trials.h"

namespace bracket::test {
namespace {

double Mebibytes(int64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

v1::ServerStatus StatusOf(Stub& stub, Tally& tally) {
  grpc::ClientContext context;
  v1::ServerStatus status;
  if (!stub.GetStatus(&context, {}, &status).ok()) tally.Fault("the server gave no status");
  return status;
}

// Prints the resident memory in each tenth of the run.
void FollowMemory(const ServerProcess& server, double seconds, Tally& tally) {
  const auto stub = server.Connect();
  for (int tenth = 1; tenth <= 10; ++tenth) {
    std::vector<int64_t> resident;
    for (const Clock::time_point start = Clock::now(); SecondsSince(start) < seconds / 10;) {
      resident.push_back(server.MemoryField("VmRSS"));
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    std::sort(resident.begin(), resident.end());
    const v1::ServerStatus status = StatusOf(*stub, tally);
    std::printf(
        "%2d/10: resident %4.0f to %4.0f MiB, median %4.0f; now reserved %4.0f, of it %3.0f "
        "compiled; %2d running, %2d queued\n",
        tenth, Mebibytes(resident.front()), Mebibytes(resident.back()),
        Mebibytes(resident[resident.size() / 2]), Mebibytes(status.memory_used_bytes()),
        Mebibytes(status.compiled_bytes()), status.running_count(), status.queued_count());
    std::fflush(stdout);
  }
}

// With every model unloaded, anything that the server still holds has leaked.
void CheckNothingIsLeft(const ServerProcess& server, const CaseBook& book,
                        int64_t reserved_at_start, Tally& tally) {
  constexpr int64_t kMostResident = 96 << 20;
  const auto stub = server.Connect();
  for (const auto& [name, file] : book.files) {
    grpc::ClientContext context;
    v1::UnloadModelRequest request;
    v1::UnloadModelResponse response;
    request.set_name(name);
    if (!stub->UnloadModel(&context, request, &response).ok()) tally.Fault("cannot unload " + name);
  }
  const auto settled = [&] {
    const int64_t resident = server.MemoryField("VmRSS");
    const v1::ServerStatus status = StatusOf(*stub, tally);
    return resident <= kMostResident && status.model_bytes() + status.compiled_bytes() == 0 &&
           status.memory_used_bytes() <= std::max(reserved_at_start, resident);
  };
  const Clock::time_point start = Clock::now();
  while (!settled() && SecondsSince(start) < 30)
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  if (!settled())
    tally.Fault("memory was not given back: " + StatusOf(*stub, tally).ShortDebugString());
  std::printf("resident with no models: %.0f MiB\n", Mebibytes(server.MemoryField("VmRSS")));
}

}  // namespace

bool RunMix(const TrialOptions& options) {
  Tally tally;
  CaseBook book;
  AddGeneratedCases(book);
  if (options.benchmark_models && !AddBenchmarkCases(book)) tally.Fault("../shared is absent");
  const Scratch folder;
  ServerProcess server({{"--memory", options.memory, "--models", folder.folder()}});
  auto stub = server.Connect();
  const int64_t reserved_at_start = StatusOf(*stub, tally).memory_used_bytes();
  for (const auto& [name, file] : book.files) UploadFile(*stub, name, file).value();
  std::printf("%zu models of %.0f MiB, %zu easy and %zu hard queries, %d clients\n",
              book.files.size(), Mebibytes(StatusOf(*stub, tally).model_bytes()), book.easy.size(),
              book.hard.size(), options.clients);
  {
    const Stop never;
    const Stop end(never, options.seconds);
    std::vector<std::jthread> clients(options.clients);
    for (int i = 0; i < options.clients; ++i) {
      clients[i] =
          std::jthread([&, i] { MixedClient(i, server.Connect(), book, tally, end).Run(); });
    }
    FollowMemory(server, options.seconds, tally);
  }
  const int64_t limit = server::ParseBytes(options.memory).value_or(1);
  const int64_t peak = server.MemoryField("VmHWM");
  std::printf("peak resident: %.0f MiB, %.1f%% of --memory\n", Mebibytes(peak),
              100 * Mebibytes(peak) / Mebibytes(limit));
  if (!options.skip_memory_checks) {
    if (peak > limit + limit / 10) tally.Fault("the peak is over 110% of --memory");
    CheckNothingIsLeft(server, book, reserved_at_start, tally);
  }
  stub.reset();
  if (const int status = server.End(SIGTERM); status != 0)
    tally.Fault("exit status " + std::to_string(status));
  tally.Count("lines in the log", server.log_lines());
  return tally.Report();
}

}  // namespace bracket::test
