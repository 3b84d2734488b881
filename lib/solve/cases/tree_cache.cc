#include "lib/solve/cases/tree_cache.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "lib/solve/cases/tree_solver.h"

namespace bracket {
namespace {

constexpr double kCompilingSecondsPerTerm = 4e-8;
constexpr double kTermsPerFactor = 200;  // that take as long as planning for it
constexpr double kMostTerms = 8e6;
// What nobody notices at the start of a model's first query, and of a batch.
constexpr double kFreeSeconds = 3e-3;
constexpr double kFreeBatchSeconds = 0.1;

}  // namespace

bool TreeCache::Serves(const Query& query) const {
  if (!model_.options().cluster_tree || model_.definition().costs) return false;
  if (query.settings.algorithm != Algorithm::kAuto || query.top) return false;
  return query.task == Task::kPr || query.task == Task::kMar ||
         (query.task == Task::kMpe && !model_.has_helpers());
}

double TreeCache::SecondsPerQuery() const {
  // Simplifying and planning take this long, however easy the model is.
  const FactorGraph& graph = model_.graph();
  const double least =
      2e-5 + 5e-6 * graph.variable_count() + 1.2e-8 * static_cast<double>(graph.Entries());
  return solves_ == 0 ? least : std::max(least, solving_seconds_ / static_cast<double>(solves_));
}

void TreeCache::Invest(const Query& query, double queries, const Stop& stop) {
  const FactorGraph& graph = model_.graph();
  const double planning_terms = kTermsPerFactor * static_cast<double>(graph.factors.size());
  if (!Serves(query) || planning_terms > kMostTerms) return;
  std::unique_lock lock(mutex_);
  if (compiling_ || kept_.Peek()) return;
  const double per_query = SecondsPerQuery();
  const double free = queries > 1 ? kFreeBatchSeconds : kFreeSeconds;
  const double seconds = std::min({free + solving_seconds_ + queries * per_query,
                                   kMostTerms * kCompilingSecondsPerTerm, stop.SecondsLeft() / 4});
  // A term takes about a nanosecond in each query, and compiling may find that most are not used.
  const double terms = std::min(seconds / kCompilingSecondsPerTerm, 8e9 * per_query);
  if (terms < std::max(2 * failed_terms_, planning_terms)) return;

  compiling_ = true;
  lock.unlock();
  const absl::Cleanup done = [&] {
    if (!lock) lock.lock();
    compiling_ = false;
  };
  const auto memory =
      std::make_shared<MemoryBudget>(query.limits.memory_bytes, model_.options().memory);
  const std::shared_ptr<const TreeSolver> solver =
      TreeSolver::Compile(graph, model_.definition().variable_count(), static_cast<int64_t>(terms),
                          seconds / 4, memory, stop);
  lock.lock();
  if (solver && solver->tree().Seconds() < per_query) {
    kept_ = Kept<TreeSolver>(model_.options().memory, solver, solver->tree().Bytes());
    ++compilations_;
    uses_ = solves_ = 0;
    solving_seconds_ = 0;
  } else if (!stop.Reached()) {
    failed_terms_ = terms;
  }
}

void TreeCache::NoteSolve(const Query& query, double seconds) {
  // A model that takes longer has no tree that is small enough.
  constexpr double kSlowestCounted = 0.2;
  if (!Serves(query) || seconds > kSlowestCounted) return;
  const std::lock_guard lock(mutex_);
  ++solves_;
  solving_seconds_ += seconds;
}

bool TreeCache::Solve(const Query& query, double most_seconds, Answer& answer) {
  constexpr double kMoment = 1e-3;
  if (!Serves(query)) return false;
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const TreeSolver> solver = kept_.Use();
  if (!solver || solver->tree().Seconds() > std::max(most_seconds, kMoment)) return false;
  ++uses_;
  lock.unlock();
  return solver->Solve(query, answer);
}

void TreeCache::Describe(ModelSummary& summary) const {
  const std::lock_guard lock(mutex_);
  summary.compilations += compilations_;
  const std::shared_ptr<const TreeSolver> solver = kept_.Peek();
  if (!solver) return;
  const ClusterTree& tree = solver->tree();
  summary.heuristics.push_back({.task = Task::kMar,
                                .algorithm = Algorithm::kCte,
                                .width_used = tree.width,
                                .exact = true,
                                .log_upper = tree.log_total,
                                .table_bytes = tree.Bytes(),
                                .uses = uses_});
}

}  // namespace bracket
