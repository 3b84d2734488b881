// The kernel on tables far larger than the cache, beside a plain loop over the same bytes.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "lib/kernel/eliminate.h"
#include "lib/runtime/random.h"

namespace bracket {
namespace {

constexpr int kVariables = 26;  // of two states each, which makes 512 MiB

struct Tables {
  explicit Tables(int64_t output_entries)
      : output(*Slab::Make(memory, static_cast<double>(output_entries))) {
    Random random(1);
    std::generate_n(input.data(), kEntries, [&] { return 0.5 + random.Uniform(); });
    std::fill_n(output.data(), output_entries, 1.0);
  }

  static constexpr int64_t kEntries = int64_t{1} << kVariables;
  std::shared_ptr<MemoryBudget> memory = std::make_shared<MemoryBudget>(int64_t{2} << 30);
  Slab input = *Slab::Make(memory, kEntries);
  Slab output;
};

void StreamingLoop(benchmark::State& state, bool widen) {
  constexpr int64_t kHalf = Tables::kEntries / 2;
  const int64_t written = widen ? 2 * kHalf : kHalf;
  const Tables tables(written);
  Workers workers(static_cast<int>(state.range(0)));
  const int64_t share = kHalf / workers.threads();
  for (auto _ : state) {
    workers.ParallelFor(workers.threads(), [&](int64_t part) {
      const double* from = tables.input.data() + part * share;
      double* __restrict to = tables.output.data() + part * (written / workers.threads());
      if (widen) {
        for (int64_t i = 0; i < share; ++i) to[2 * i] = to[2 * i + 1] = from[i] + from[i + kHalf];
      } else {
        for (int64_t i = 0; i < share; ++i) to[i] = from[i] + from[i + kHalf];
      }
    });
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * (Tables::kEntries + written) *
                          int64_t{sizeof(double)});
}

// Eliminates the first variable of a large message times a factor on two variables. With `widen`
// the factor brings in a new variable, as when a front moves across a grid.
void Bucket(benchmark::State& state, Reduction reduction, bool widen) {
  const std::vector<int> domains(kVariables + 1, 2);
  Scope large(kVariables);
  std::iota(large.begin(), large.end(), 0);
  Scope message(large.begin() + 1, large.end());
  if (widen) message.push_back(kVariables);
  const Factor small{{0, message.back()}, {0.3, 0.7, 0.6, 0.4}};
  const auto written = static_cast<int64_t>(TableSize(message, domains));
  const Tables tables(written);
  const std::array inputs = {TableView{large, tables.input.data()}, ViewOf(small)};
  const Stop never;
  Workers workers(static_cast<int>(state.range(0)));
  for (auto _ : state) {
    Eliminate(domains, inputs, message, tables.output.data(), reduction,
              {never, workers, tables.memory});
  }
  state.SetBytesProcessed(state.iterations() * (Tables::kEntries + written) *
                          int64_t{sizeof(double)});
}

void OnOneAndTwoThreads(benchmark::internal::Benchmark* run) {
  run->ArgName("threads")->DenseRange(1, 2)->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(StreamingLoop, plain, false)->Apply(OnOneAndTwoThreads);
BENCHMARK_CAPTURE(StreamingLoop, widening, true)->Apply(OnOneAndTwoThreads);
BENCHMARK_CAPTURE(Bucket, max, Reduction::Max(), false)->Apply(OnOneAndTwoThreads);
BENCHMARK_CAPTURE(Bucket, max_widening, Reduction::Max(), true)->Apply(OnOneAndTwoThreads);
BENCHMARK_CAPTURE(Bucket, power_sum, Reduction::Weighted(0.5), false)->Apply(OnOneAndTwoThreads);

}  // namespace
}  // namespace bracket
