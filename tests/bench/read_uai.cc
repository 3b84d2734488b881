// Bytes a second from a UAI file to tables of logs.
//   read_uai [--benchmark_...] [FILE.uai ...]
// A file is read from disk each time. Without files, it parses two generated models from memory.

#include <benchmark/benchmark.h>

#include <filesystem>
#include <functional>
#include <string>

#include "lib/generate/generate.h"
#include "lib/io/formats.h"
#include "lib/io/uai.h"

namespace bracket {
namespace {

using Reader = std::function<absl::StatusOr<Parsed<Model>>()>;

void Measure(benchmark::State& state, const Reader& read, size_t bytes) {
  while (state.KeepRunning()) {
    auto model = read();
    if (!model.ok()) return state.SkipWithError(model.status().ToString().c_str());
    state.PauseTiming();  // freeing is no part of reading
    model->value = {};
    state.ResumeTiming();
  }
  state.counters["bytes"] = {static_cast<double>(bytes),
                             benchmark::Counter::kIsIterationInvariantRate};
}

void Register(const std::string& name, const Reader& read, size_t bytes) {
  benchmark::RegisterBenchmark(name.c_str(), Measure, read, bytes)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

void RegisterGenerated(const std::string& name, const GenerateOptions& options) {
  const std::string text = WriteUai(Generate(options).value().graph);
  Register(
      name, [text] { return ReadModel(text, "generated.uai"); }, text.size());
}

void RegisterFile(const std::filesystem::path& path) {
  std::error_code reported_by_the_reader;
  Register(
      path.stem(), [path] { return ReadModelFile(path); },
      std::filesystem::file_size(path, reported_by_the_reader));
}

}  // namespace
}  // namespace bracket

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  for (int i = 1; i < argc; ++i) bracket::RegisterFile(argv[i]);
  if (argc == 1) {
    bracket::RegisterGenerated("large_tables", {.variables = 100, .parents = 5, .states = 4});
    bracket::RegisterGenerated("small_tables", {.family = bracket::Family::kIsing, .rows = 200});
  }
  benchmark::RunSpecifiedBenchmarks();
}
