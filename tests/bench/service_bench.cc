// The service's latencies, over gRPC on loopback and for the CLI as a whole process.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "lib/generate/generate.h"
#include "lib/io/formats.h"
#include "lib/io/uai.h"
#include "tests/client/process.h"
#include "tests/lib/support/shared_files.h"
#include "tests/server/test_server.h"

namespace bracket::test {
namespace {

FactorGraph TenVariables() { return Generate({.variables = 10}).value().graph; }

void RecordTime(benchmark::State& state, double seconds) {
  state.SetIterationTime(seconds);
  state.counters["worst_ms"] = std::max(state.counters["worst_ms"].value, 1e3 * seconds);
}

// Empty if it is absent.
std::optional<FactorGraph> Pedigree51() {
  const auto path = SharedPath("bench/models/pedigree51.uai.xz");
  const Scratch scratch;
  const std::string plain = scratch.folder() + "/pedigree51.uai";
  if (!path || std::system(("xz -dc '" + *path + "' >'" + plain + "'").c_str()) != 0)
    return std::nullopt;
  return ReadModelFile(plain).value().value;
}

// An MPE query with five observations spread over the model.
v1::Query QueryWithEvidence(const FactorGraph& graph, Random& random) {
  v1::Query query = MakeQuery("model", v1::TASK_MPE);
  const int first = random.Below(graph.variable_count() / 5);
  for (int i = 0; i < 5; ++i) {
    const int variable = first + i * (graph.variable_count() / 5);
    Observe(query, {{variable, random.Below(graph.domains[variable])}});
  }
  return query;
}

// Proves the MPE of pedigree51 under evidence that differs for each query, on a model that has
// answered the earlier ones (warm), or has just been loaded.
void ProofUnderNewEvidence(benchmark::State& state) {
  const std::optional<FactorGraph> graph = Pedigree51();
  if (!graph) return state.SkipWithError("../shared is absent");
  std::optional<TestServer> server;
  Random random(1);
  for (auto _ : state) {
    if (!server || state.range(0) == 0) {
      server.emplace(server::Service::Options{.memory_bytes = int64_t{8} << 30});
      server->Load("model", *graph);
    }
    const Clock::time_point start = Clock::now();
    server->client->Solve(QueryWithEvidence(*graph, random)).value();
    RecordTime(state, SecondsSince(start));
  }
}
BENCHMARK(ProofUnderNewEvidence)
    ->ArgName("warm")
    ->DenseRange(0, 1)
    ->UseManualTime()
    ->Iterations(20)
    ->Unit(benchmark::kMillisecond);

// From the call until the client has an upper bound as tight as the compiled one, on pedigree51
// with five observations that differ for each query.
void FirstBoundUnderNewEvidence(benchmark::State& state) {
  const std::optional<FactorGraph> graph = Pedigree51();
  if (!graph) return state.SkipWithError("../shared is absent");
  TestServer server({.memory_bytes = int64_t{1} << 30});
  server.Load("model", *graph);
  const double compiled = server.client->CompileModel(MakeQuery("model", v1::TASK_MPE, 5), {})
                              .value()
                              .heuristic()
                              .log_upper();
  Random random(1);
  for (auto _ : state) {
    const v1::Query query = QueryWithEvidence(*graph, random);
    std::stop_source source;
    const Clock::time_point start = Clock::now();
    const auto watch = [&](const v1::Update& update) {
      if (source.stop_requested() || update.log_upper() > compiled + 1e-6) return;
      RecordTime(state, SecondsSince(start));
      source.request_stop();
    };
    server.client->Solve(query, {.stop = source.get_token()}, watch).value();
  }
}
BENCHMARK(FirstBoundUnderNewEvidence)
    ->UseManualTime()
    ->Iterations(20)
    ->Unit(benchmark::kMillisecond);

// From a client's cancel until the query's worker is free, at moments spread over its first second.
void CancelToFreeThreads(benchmark::State& state) {
  TestServer server({.memory_bytes = int64_t{4} << 30});
  server.Load("model", Generate({.variables = 400, .parents = 4, .states = 3})->graph);
  v1::Query query = MakeQuery("model", static_cast<v1::Task>(state.range(0)));
  for (int variable = 300; variable < 400; ++variable) Observe(query, {{variable, 0}});
  std::chrono::milliseconds delay(10);
  for (auto _ : state) {
    std::stop_source source;
    const std::jthread client([&] {
      server.client->Solve(query, {.cancel = source.get_token()}, [](auto&) {}).IgnoreError();
    });
    std::this_thread::sleep_for(delay += std::chrono::milliseconds(123));
    const Clock::time_point start = Clock::now();
    source.request_stop();
    server.AwaitJobs(0);
    RecordTime(state, SecondsSince(start));
  }
}
BENCHMARK(CancelToFreeThreads)
    ->ArgName("task")
    ->DenseRange(v1::TASK_MPE, v1::TASK_MAR)
    ->UseManualTime()
    ->Iterations(8)
    ->Unit(benchmark::kMillisecond);

void UnaryMarginalsOfTenVariables(benchmark::State& state) {
  TestServer server;
  server.Load("model", TenVariables());
  const v1::Query query = MakeQuery("model", v1::TASK_MAR);
  for (auto _ : state) server.client->Solve(query).value();
}
BENCHMARK(UnaryMarginalsOfTenVariables)->UseRealTime()->Unit(benchmark::kMillisecond);

void WholeProcessOnTenVariables(benchmark::State& state, const char* task, const char* format) {
  const Scratch scratch;
  const std::string path = scratch.Write("model.uai", WriteUai(TenVariables()));
  for (auto _ : state) {
    if (Process({"bracket", task, path, "--format", format}).Finish().status == 0) continue;
    state.SkipWithError("bracket failed");
    break;
  }
}
BENCHMARK_CAPTURE(WholeProcessOnTenVariables, mpe_text, "mpe", "text")
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(WholeProcessOnTenVariables, mar_json, "mar", "json")
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace bracket::test
