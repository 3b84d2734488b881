#include <algorithm>
#include <cstdio>

#include "lib/io/file.h"
#include "lib/io/uai.h"
#include "tests/server/server_process.h"
#include "tests/server/test_server.h"
#include "tests/soak/trials.h"

namespace bracket::test {
namespace {

// Loads the small model, and returns a query for its marginals that has been answered before.
v1::Query WarmQuery(Stub& stub, const std::string& path) {
  UploadFile(stub, "small", std::string(FileBytes::Read(path).value().view()), path).value();
  v1::Query query = MakeQuery("small", v1::TASK_MAR, 60);
  Observe(query, {{0, 0}, {1, 0}});
  for (int i = 0; i < 3; ++i) {
    grpc::ClientContext context;
    v1::Update last;
    stub.Solve(&context, query, &last);
  }
  return query;
}

bool IsSolved(Stub& stub, const v1::Query& query) {
  grpc::ClientContext context;
  v1::Update last;
  return stub.Solve(&context, query, &last).ok() && last.outcome() == v1::OUTCOME_SOLVED;
}

}  // namespace

bool RunLatency(const TrialOptions& options) {
  ServerProcess server({{"--memory", options.memory}});
  const auto stub = server.Connect();
  const v1::Query small = WarmQuery(*stub, options.model);
  v1::Query on_worker = small;
  on_worker.mutable_settings()->set_algorithm(v1::ALGORITHM_CTE);
  UploadFile(*stub, "hard", WriteUai(HardModel())).value();

  std::vector<grpc::ClientContext> contexts(options.clients);
  std::vector<std::jthread> hard_clients;
  hard_clients.reserve(contexts.size());
  for (grpc::ClientContext& context : contexts) {
    hard_clients.emplace_back([&] {
      const auto stream = stub->StreamSolve(&context, MakeQuery("hard", v1::TASK_MAR));
      for (v1::Update update; stream->Read(&update);) continue;
    });
  }
  std::this_thread::sleep_for(std::chrono::seconds(2));

  v1::ServerStatus status;
  const std::pair<const char*, std::function<bool()>> calls[] = {
      {"marginals", [&] { return IsSolved(*stub, small); }},
      {"marginals by cte, which needs a worker", [&] { return IsSolved(*stub, on_worker); }},
      {"status", [&] {
         grpc::ClientContext context;
         return stub->GetStatus(&context, {}, &status).ok() &&
                status.running_count() == status.worker_count();
       }}};
  std::vector<double> times[std::size(calls)];
  bool passed = true;
  for (const Clock::time_point start = Clock::now(); SecondsSince(start) < options.seconds;) {
    for (size_t i = 0; i < std::size(calls); ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(3));
      const Clock::time_point call_start = Clock::now();
      passed &= calls[i].second();
      times[i].push_back(1e3 * SecondsSince(call_start));
    }
  }
  for (grpc::ClientContext& context : contexts) context.TryCancel();
  std::printf("%d running, %d queued%s\n", status.running_count(), status.queued_count(),
              passed ? "" : "; a call failed, or a worker was idle");
  for (size_t i = 0; i < std::size(calls); ++i) {
    std::vector<double>& ms = times[i];
    std::sort(ms.begin(), ms.end());
    std::printf("%s: %zu calls, median %.2f ms, 99th percentile %.2f ms, worst %.2f ms\n",
                calls[i].first, ms.size(), ms[ms.size() / 2], ms[ms.size() * 99 / 100], ms.back());
  }
  return passed;
}

bool RunRate(const TrialOptions& options) {
  ServerProcess server({{"--memory", options.memory}});
  const v1::Query query = WarmQuery(*server.Connect(), options.model);
  std::atomic<int64_t> solved = 0;
  std::atomic<int64_t> failed = 0;
  const Clock::time_point start = Clock::now();
  {
    std::vector<std::jthread> clients(options.clients);
    for (std::jthread& client : clients) {
      client = std::jthread([&] {
        const auto stub = server.Connect();
        while (SecondsSince(start) < options.seconds) ++(IsSolved(*stub, query) ? solved : failed);
      });
    }
  }
  std::printf("%d clients: %.0f calls a second, %ld failed\n", options.clients,
              static_cast<double>(solved) / SecondsSince(start), failed.load());
  return failed == 0;
}

}  // namespace bracket::test
