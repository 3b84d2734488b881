#include "lib/simplify/for_sum.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/kernel/log_sum.h"
#include "lib/kernel/slice.h"
#include "lib/simplify/rules.h"
#include "lib/simplify/variable_rules.h"
#include "lib/simplify/waves.h"

namespace bracket {
namespace {

constexpr double kRounding = 1e-14;  // of a log

// The log of the constant ratio of the factor with `variable` in `state` to it in `other`, if there
// is one.
std::optional<double> LogRatio(const Factor& factor, AxisSplit split, int state, int other) {
  std::optional<double> ratio;
  for (int64_t outer = 0; outer < split.outer; ++outer) {
    const double* first = &factor.log_values[(outer * split.size + state) * split.inner];
    const double* second = &factor.log_values[(outer * split.size + other) * split.inner];
    for (int64_t i = 0; i < split.inner; ++i) {
      if (first[i] == kLogZero && second[i] == kLogZero) continue;
      if (!ratio) ratio = first[i] - second[i];
      if (!(std::abs(first[i] - second[i] - *ratio) <= kRounding)) return std::nullopt;
    }
  }
  return ratio;
}

// States that every factor weighs in a fixed proportion become one, of their total weight.
bool MergeAlikeStates(Editor& editor, int variable) {
  constexpr int kMostStates = 256;
  const int size = editor.domains()[variable];
  if (size == 2 || size > kMostStates) return false;
  const std::vector<int>& factors = editor.FactorsOf(variable);
  std::vector<AxisSplit> splits;
  splits.reserve(factors.size());
  for (const int index : factors) {
    splits.push_back(SplitAt(editor.factor(index).scope, editor.domains(), variable));
  }
  const std::vector<double>& unary = editor.unary(variable);
  Factor gains{{variable}, std::vector<double>(size)};
  std::vector<int> kept;
  for (int state = 0; state < size; ++state) {
    const auto merges_into = [&](int other) {
      double share = unary[state] - unary[other];
      for (size_t i = 0; i < factors.size(); ++i) {
        const std::optional<double> ratio =
            LogRatio(editor.factor(factors[i]), splits[i], state, other);
        if (!ratio) return false;
        share += *ratio;
      }
      gains.log_values[other] = LogAdd(gains.log_values[other], share);
      return true;
    };
    if (std::none_of(kept.begin(), kept.end(), merges_into)) kept.push_back(state);
  }
  if (kept.size() == size) return false;
  editor.Add(std::move(gains));
  editor.Keep(variable, std::move(kept));
  return true;
}

bool DropIfFlat(Editor& editor, int index, double flat, double& slack) {
  const std::vector<double>& values = editor.factor(index).log_values;
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  const double range = *most - *least;
  if (!(range <= std::max(flat, kRounding))) return false;
  if (range > kRounding) slack += range;
  editor.Add({{}, {range > kRounding ? *least : *least + range / 2}});
  editor.Take(index);
  return true;
}

// Sums out the variables of one factor, children before parents. It comes before the other rules,
// which would merge and split the tables that sum to one.
void DropBarrenVariables(Editor& editor, double flat, double& slack, const Stop& stop) {
  std::vector<int> pending(editor.variable_count());
  std::iota(pending.begin(), pending.end(), 0);
  std::vector<int> factors(pending.size());
  for (const int variable : pending) factors[variable] = editor.ListedFactors(variable);
  for (int64_t visits = 0; !pending.empty() && (++visits % 64 != 0 || !stop.Reached());) {
    const int variable = pending.back();
    pending.pop_back();
    if (!editor.present(variable) || editor.wanted(variable) || factors[variable] != 1) continue;
    Scope others = editor.factor(editor.FactorsOf(variable)[0]).scope;
    std::erase(others, variable);
    const int result = editor.factor_count();
    editor.Eliminate(variable, Reduction::LogSum());
    if (result < editor.factor_count() && !DropIfFlat(editor, result, flat, slack)) continue;
    for (const int other : others) {
      if (--factors[other] == 1) pending.push_back(other);
    }
  }
}

}  // namespace

std::vector<std::vector<double>> SimplifiedSum::Lift(
    std::vector<std::vector<double>> per_state) const {
  std::vector<std::vector<double>> lifted(trail.final_domains.size());
  for (size_t variable = 0; variable < lifted.size(); ++variable) {
    if (trail.final_domains[variable] == 1) lifted[variable] = {1};
  }
  for (size_t i = 0; i < per_state.size(); ++i)
    lifted[trail.survivors[i]] = std::move(per_state[i]);
  const auto spread = [](const std::vector<double>& from, const std::vector<int>& states,
                         size_t size) {
    std::vector<double> to(from.empty() ? 0 : size);
    for (size_t state = 0; state < from.size(); ++state) to[states[state]] = from[state];
    return to;
  };
  for (auto step = trail.steps.rbegin(); step != trail.steps.rend(); ++step) {
    if (const auto* kept = std::get_if<Trail::Restriction>(&*step)) {
      lifted[kept->variable] = spread(lifted[kept->variable], kept->states, kept->size_before);
    } else if (const auto* tied = std::get_if<Trail::Substitution>(&*step)) {
      lifted[tied->variable] = spread(lifted[tied->leader], tied->states, tied->states.size());
    }
  }
  return lifted;
}

std::vector<int> WantedSurvivors(std::vector<bool> wanted, const Trail& trail) {
  wanted.resize(trail.final_domains.size());
  for (const auto& step : trail.steps) {
    const auto* tied = std::get_if<Trail::Substitution>(&step);
    if (tied != nullptr && wanted[tied->variable]) wanted[tied->leader] = true;
  }
  std::vector<int> survivors;
  for (int i = 0; i < trail.survivors.size(); ++i) {
    if (wanted[trail.survivors[i]]) survivors.push_back(i);
  }
  return survivors;
}

SimplifiedSum SimplifyForSum(Editor editor, const SumTolerances& tolerances, const Stop& stop) {
  const double flat = tolerances.flat;
  double slack = 0;
  DropBarrenVariables(editor, flat, slack, stop);
  const auto on_factor = [&](int index) {
    if (!DropIfFlat(editor, index, flat, slack)) SimplifyFactor(editor, index);
  };
  const auto on_variable = [&](int variable) {
    if (editor.wanted(variable) || EliminateIfCheap(editor, variable, Reduction::LogSum())) return;
    const int before = editor.domains()[variable];
    if (MergeAlikeStates(editor, variable) ||
        !DropDominatedStates(editor, variable, tolerances.negligible))
      return;
    slack += (before - editor.domains()[variable]) * std::exp(-tolerances.negligible);
  };
  SimplifyInWaves(editor, on_factor, on_variable, stop);
  SimplifiedSum result{std::move(editor).Finish(), slack};
  // Only assignments need the eliminated tables.
  std::erase_if(result.trail.steps,
                [](const auto& step) { return std::holds_alternative<Trail::Elimination>(step); });
  return result;
}

}  // namespace bracket
