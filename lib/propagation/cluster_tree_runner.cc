#include "lib/propagation/cluster_tree_runner.h"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <numbers>
#include <numeric>

#include "lib/kernel/sum_tiles.h"

namespace bracket {
namespace {

constexpr int kRangeFlags = FE_UNDERFLOW | FE_OVERFLOW;

bool LeftRange() { return std::fetestexcept(kRangeFlags) != 0; }

void ScaleByPowerOfTwo(std::span<double> values, int exponent) {
  const double factor = std::ldexp(1.0, exponent);
  for (double& value : values) value *= factor;
}

// Brings the largest entry near 1 if it is far from it. Returns the exponent taken out.
int Recentre(std::span<double> values) {
  constexpr int kFar = 60;
  const double most = RangeOf(values).most;
  const int exponent = std::isnormal(most) ? std::ilogb(most) : 0;
  if (std::abs(exponent) < kFar) return 0;
  ScaleByPowerOfTwo(values, -exponent);
  return exponent;
}

}  // namespace

ClusterTreeRunner::ClusterTreeRunner(const ClusterTree& tree)
    : tree_(tree),
      values_(tree.entries()),
      derivatives_(tree.entries()),
      changed_(tree.tables.size()),
      needed_(tree.tables.size()),
      chosen_(tree.tables.size()),
      shifts_(tree.steps.size()),
      observed_(tree.domains.size()) {}

int64_t ClusterTreeRunner::Bytes(const ClusterTree& tree) {
  return 16 * int64_t{tree.entries()} + 10 * std::ssize(tree.tables) + 4 * std::ssize(tree.domains);
}

bool ClusterTreeRunner::FillPriors(ClusterTree& tree) {
  ClusterTreeRunner runner(tree);
  runner.Begin({}, {});
  tree.log_total = runner.PassUp(Combine::kSum, /*everything=*/true);
  const uint32_t first = tree.tables[tree.factor_count()].first;
  std::copy(runner.values_.begin() + first, runner.values_.end(), tree.priors.begin() + first);
  tree.prior_shifts = runner.shifts_;
  return !LeftRange();
}

template <typename Weight>
void ClusterTreeRunner::Weigh(const ClusterTree::Column& column, const Weight& weight) {
  const ClusterTree::Table& table = tree_.tables[column.table];
  const uint16_t* states = &tree_.states[column.first_state];
  const double* from = Values(column.table);
  double* to = &values_[table.first];
  for (uint32_t i = 0; i < table.size; ++i) to[i] = from[i] * weight(states[i]);
  changed_[column.table] = 1;
}

void ClusterTreeRunner::Begin(std::span<const Observation> evidence,
                              std::span<const Likelihood> likelihoods) {
  // Clearing the flags takes far longer than reading them.
  if (LeftRange()) std::feclearexcept(kRangeFlags);
  std::fill(changed_.begin(), changed_.end(), 0);
  std::fill(observed_.begin(), observed_.end(), -1);
  for (const Observation& seen : evidence) {
    observed_[seen.variable] = seen.state;
    // One factor would do. Zeros in all of them let more terms be skipped.
    for (const ClusterTree::Column& column : tree_.Mentions(seen.variable))
      Weigh(column, [&](int state) { return static_cast<double>(state == seen.state); });
  }
  for (const Likelihood& soft : likelihoods)
    Weigh(tree_.Mentions(soft.variable)[0], [&](int state) { return soft.weights[state]; });
}

int ClusterTreeRunner::Shift(size_t step) const {
  return (changed_[tree_.factor_count() + step] != 0 ? shifts_ : tree_.prior_shifts)[step];
}

double ClusterTreeRunner::PassUp(Combine combine, bool everything) {
  int table = tree_.factor_count();
  int64_t shift = 0;
  for (size_t index = 0; index < tree_.steps.size(); ++index, ++table) {
    const ClusterTree::Step& step = tree_.steps[index];
    if (everything || (changed_[step.x] | changed_[step.y]) != 0) {
      changed_[table] = 1;
      const std::span out(&values_[tree_.tables[table].first], tree_.tables[table].size);
      std::fill(out.begin(), out.end(), 0);
      const SparseProduct product = tree_.Product(step);
      if (combine == Combine::kSum) {
        product.Sum(Values(step.x), Values(step.y), out.data());
      } else {
        product.Max(Values(step.x), Values(step.y), out.data());
      }
      if (step.rescales) shifts_[index] = Recentre(out);
    }
    if (step.rescales) shift += Shift(index);
  }
  return tree_.log_scale + static_cast<double>(shift) * std::numbers::ln2 +
         std::log(*Values(table - 1));
}

void ClusterTreeRunner::PassDown(std::span<const int> wanted) {
  std::fill(needed_.begin(), needed_.end(), 0);
  for (const int variable : wanted) {
    if (observed_[variable] >= 0) continue;
    for (int table = tree_.homes[variable].table; table >= 0 && needed_[table] == 0;
         table = tree_.tables[table].consumer) {
      needed_[table] = 1;
    }
  }
  int table = static_cast<int>(tree_.tables.size()) - 1;
  *Derivatives(table) = 1 / *Values(table);
  for (size_t index = tree_.steps.size(); index-- > 0; --table) {
    const ClusterTree::Step& step = tree_.steps[index];
    if ((needed_[step.x] | needed_[step.y]) == 0) continue;
    // The table's own marginals bear this, since they are normalised as they are read.
    if (step.rescales && Shift(index) != 0)
      ScaleByPowerOfTwo({Derivatives(table), tree_.tables[table].size}, -Shift(index));
    double* by_y = needed_[step.y] != 0 ? Derivatives(step.y) : nullptr;
    if (by_y != nullptr) std::fill_n(by_y, tree_.tables[step.y].size, 0);
    tree_.Product(step).Derive(Values(step.x), Values(step.y), Derivatives(table),
                               Derivatives(step.x), by_y);
  }
}

void ClusterTreeRunner::ReadMarginal(int variable, std::span<double> marginal) {
  if (observed_[variable] >= 0) {
    marginal[observed_[variable]] = 1;
    return;
  }
  const ClusterTree::Column& home = tree_.homes[variable];
  const uint16_t* states = &tree_.states[home.first_state];
  const double* values = Values(home.table);
  const double* derivatives = Derivatives(home.table);
  for (uint32_t i = 0; i < tree_.tables[home.table].size; ++i)
    marginal[states[i]] += values[i] * derivatives[i];
  const double total = std::accumulate(marginal.begin(), marginal.end(), 0.0);
  for (double& probability : marginal) probability /= total;
}

std::optional<double> ClusterTreeRunner::Sum(std::span<const int> wanted,
                                             std::span<double> marginals) {
  const double log_total = PassUp(Combine::kSum, /*everything=*/false);
  if (!wanted.empty() && log_total != kLogZero) {
    PassDown(wanted);
    std::fill(marginals.begin(), marginals.end(), 0);
    for (const int variable : wanted) {
      ReadMarginal(variable, marginals.first(tree_.domains[variable]));
      marginals = marginals.subspan(tree_.domains[variable]);
    }
  }
  return LeftRange() ? std::nullopt : std::optional(log_total);
}

std::optional<double> ClusterTreeRunner::Maximise(std::span<int> assignment) {
  const double log_most = PassUp(Combine::kMax, /*everything=*/true);
  if (LeftRange()) return std::nullopt;
  if (log_most == kLogZero) return log_most;
  size_t table = tree_.tables.size() - 1;
  chosen_[table] = 0;
  for (size_t index = tree_.steps.size(); index-- > 0; --table) {
    const ClusterTree::Step& step = tree_.steps[index];
    std::tie(chosen_[step.x], chosen_[step.y]) =
        tree_.Product(step).BestTerm(Values(step.x), Values(step.y), chosen_[table]);
  }
  for (size_t variable = 0; variable < assignment.size(); ++variable) {
    const ClusterTree::Column& home = tree_.homes[variable];
    assignment[variable] = tree_.states[home.first_state + chosen_[home.table]];
  }
  return log_most;
}

}  // namespace bracket
