#include "lib/solve/cases/tree_solver.h"

#include <algorithm>
#include <numeric>

#include "lib/buckets/sum/anneal.h"
#include "lib/order/order_search.h"

namespace bracket {
namespace {

constexpr size_t kMostIdleWorkspaces = 4;

// Zeros seldom remove more of a tree than this.
constexpr double kMostEntriesPerTerm = 8;

}  // namespace

std::shared_ptr<const TreeSolver> TreeSolver::Compile(const FactorGraph& graph, int variables,
                                                      int64_t most_terms, double planning_seconds,
                                                      const std::shared_ptr<MemoryBudget>& memory,
                                                      const Stop& stop) {
  constexpr double kStepsPerEntry = 200;
  constexpr double kHeat = 0.3;
  const auto entries_allowed = kMostEntriesPerTerm * static_cast<double>(most_terms);
  const auto steps = [&](const Order& order) {
    return std::min(1e9 * planning_seconds / 2, kStepsPerEntry * order.total_size);
  };
  const FactorGraph folded = WithUnariesFolded(graph);
  OrderSearch search(folded, 0, stop);
  if (search.best().total_size > 100 * entries_allowed) return nullptr;
  search.Improve(steps(search.best()) / 2, stop);
  const Order& order = search.best();
  if (order.total_size > entries_allowed) return nullptr;
  const std::optional<ProductTree> products = TreeOfOrder(folded, order.variables, stop);
  if (!products) return nullptr;

  const double likely = 4 * (order.total_size + static_cast<double>(folded.Entries()));
  most_terms = std::min({most_terms, static_cast<int64_t>(likely),
                         memory->available() / 2 / ClusterTree::kCompilingBytesPerTerm});
  const std::optional<Reservation> compiling = Reservation::Make(
      memory, static_cast<double>(most_terms * ClusterTree::kCompilingBytesPerTerm));
  if (!compiling) return nullptr;
  Random random(0);
  std::optional<ClusterTree> tree = ClusterTree::Compile(
      folded, Anneal(folded, *products, kHeat, steps(order), random, stop), most_terms, stop);
  if (!tree) return nullptr;
  return std::make_shared<const TreeSolver>(*std::move(tree), variables, memory);
}

TreeSolver::TreeSolver(ClusterTree tree, int variables, std::shared_ptr<MemoryBudget> memory)
    : tree_(std::move(tree)),
      variables_(variables),
      memory_(std::move(memory)),
      reservation_(Reservation::Force(memory_, tree_.Bytes())) {}

std::unique_ptr<TreeSolver::Workspace> TreeSolver::Borrow() const {
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    std::unique_ptr<Workspace> workspace = std::move(idle_.back());
    idle_.pop_back();
    return workspace;
  }
  std::optional<Reservation> reservation =
      Reservation::Make(memory_, static_cast<double>(ClusterTreeRunner::Bytes(tree_)));
  if (!reservation) return nullptr;
  return std::make_unique<Workspace>(Workspace{*std::move(reservation), ClusterTreeRunner(tree_)});
}

void TreeSolver::GiveBack(std::unique_ptr<Workspace> workspace) const {
  const std::lock_guard lock(mutex_);
  if (idle_.size() < kMostIdleWorkspaces) idle_.push_back(std::move(workspace));
}

std::optional<double> TreeSolver::SumInto(const Query& query, ClusterTreeRunner& runner,
                                          Marginals& marginals) const {
  if (query.task == Task::kPr) return runner.Sum({}, {});
  std::vector<int>& wanted = marginals.variables;
  wanted = query.variables;
  std::sort(wanted.begin(), wanted.end());
  if (wanted.empty()) {
    wanted.resize(variables_);
    std::iota(wanted.begin(), wanted.end(), 0);
  }
  size_t states = 0;
  for (const int variable : wanted) states += tree_.domains[variable];
  marginals.estimate.resize(states);
  const std::optional<double> log_total = runner.Sum(wanted, marginals.estimate);
  if (log_total == kLogZero) {
    wanted.clear();
    marginals.estimate.clear();
  }
  marginals.lower = marginals.upper = marginals.estimate;
  return log_total;
}

bool TreeSolver::Solve(const Query& query, Answer& answer) const {
  std::unique_ptr<Workspace> workspace = Borrow();
  if (!workspace) return false;
  ClusterTreeRunner& runner = workspace->runner;
  runner.Begin(query.evidence, query.likelihoods);
  if (query.task == Task::kMpe) answer.assignment.resize(variables_);
  const std::optional<double> value = query.task == Task::kMpe
                                          ? runner.Maximise(answer.assignment)
                                          : SumInto(query, runner, answer.marginals);
  GiveBack(std::move(workspace));
  if (!value) return false;
  if (*value == kLogZero) answer.assignment.clear();
  answer.outcome = *value == kLogZero ? Outcome::kImpossible : Outcome::kSolved;
  answer.log_lower = answer.log_upper = *value;
  if (query.task != Task::kMpe) answer.log_estimate = *value;
  answer.method = "cluster tree";
  return true;
}

}  // namespace bracket
