// Solves Z or all marginals of a UAI model with `auto`, and prints how the bounds close.
//   sum_solve pr|mar SECONDS THREADS MEGABYTES STEM...    reads STEM.uai and STEM.evid

#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>

#include "lib/solve/solver.h"
#include "tests/bench/sum_files.h"

namespace bracket {
namespace {

double MeanWidth(const Marginals& marginals, const FactorGraph& graph) {
  double sum = 0;
  size_t at = 0;
  for (const int variable : marginals.variables) {
    double widest = 0;
    for (int state = 0; state < graph.domains[variable]; ++state, ++at) {
      widest = std::max(widest, marginals.upper[at] - marginals.lower[at]);
    }
    sum += widest;
  }
  return sum / static_cast<double>(std::max<size_t>(1, marginals.variables.size()));
}

void Print(const std::string& label, const Answer& answer, const FactorGraph& graph) {
  std::printf("%-22s %8.3f s  [%.8f, %.8f]  gap %-9.3g estimate %.4f  width %-8.2g %s\n",
              label.c_str(), answer.elapsed_seconds, answer.log_lower, answer.log_upper,
              answer.log_upper - answer.log_lower, answer.log_estimate,
              MeanWidth(answer.marginals, graph),
              answer.outcome == Outcome::kSolved ? "solved" : answer.method.c_str());
}

void Solve(const std::string& stem, Query query, bool trace) {
  ObservedModel read = ReadOrExit(stem);
  query.evidence = std::move(read.evidence);
  const auto model = std::make_shared<CompiledModel>(std::move(read.graph),
                                                     CompiledModel::Options{nullptr, false});
  const auto solver = ValueOrExit(Solver::Create(model, std::move(query)));
  std::mutex mutex;
  Answer before;
  const Stop never;
  absl::StatusOr<Answer> last = solver->Run(never, [&] {
    if (!trace) return;
    const std::lock_guard lock(mutex);
    Answer answer = solver->Latest();
    if (!before.method.empty() && answer.method != before.method) Print("", before, model->graph());
    before = std::move(answer);
  });
  Print(stem.substr(stem.rfind('/') + 1), ValueOrExit(std::move(last)), model->graph());
}

}  // namespace
}  // namespace bracket

int main(int argc, char** argv) {
  if (argc < 6) {
    std::fputs("usage: sum_solve pr|mar SECONDS THREADS MEGABYTES STEM...\n", stderr);
    return 2;
  }
  bracket::Query query{.task = std::string(argv[1]) == "mar" ? bracket::Task::kMar
                                                             : bracket::Task::kPr};
  query.limits = {.seconds = std::atof(argv[2]),
                  .threads = std::atoi(argv[3]),
                  .memory_bytes = std::atoll(argv[4]) << 20};
  // One model alone is traced: a line for each method's last report.
  for (int i = 5; i < argc; ++i) bracket::Solve(argv[i], query, argc == 6);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("peak resident memory %ld MiB\n", usage.ru_maxrss >> 10);
}
