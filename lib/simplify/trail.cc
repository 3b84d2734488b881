#include "lib/simplify/trail.h"

#include <algorithm>

#include "lib/kernel/slice.h"

namespace bracket {

Assignment Trail::Lift(std::span<const int> assignment) const {
  std::vector<int> domains = final_domains;
  Assignment states(domains.size(), 0);
  for (size_t i = 0; i < survivors.size(); ++i) states[survivors[i]] = assignment[i];
  std::vector<double> sums;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    if (const auto* restriction = std::get_if<Restriction>(&*step)) {
      states[restriction->variable] = restriction->states[states[restriction->variable]];
      domains[restriction->variable] = restriction->size_before;
    } else if (const auto* substitution = std::get_if<Substitution>(&*step)) {
      states[substitution->variable] = substitution->states[states[substitution->leader]];
    } else {
      const auto& elimination = std::get<Elimination>(*step);
      sums.assign(domains[elimination.variable], 0);
      for (const Factor& factor : elimination.factors) {
        AddSlice(ViewOf(factor), domains, states, elimination.variable, sums);
      }
      states[elimination.variable] = ArgMax(sums);
    }
  }
  return states;
}

Assignment Trail::Project(std::span<const int> assignment) const {
  Assignment states(assignment.begin(), assignment.end());
  for (const auto& step : steps) {
    const auto* restriction = std::get_if<Restriction>(&step);
    if (restriction == nullptr) continue;
    const std::vector<int>& kept = restriction->states;
    int& state = states[restriction->variable];
    const auto place = std::find(kept.begin(), kept.end(), state);
    state = place == kept.end() ? -1 : static_cast<int>(place - kept.begin());
  }
  Assignment projected;
  projected.reserve(survivors.size());
  for (const int variable : survivors) projected.push_back(states[variable]);
  return projected;
}

int64_t Trail::Bytes() const {
  size_t bytes = steps.size() * (sizeof(steps[0]) + 32) + 2 * final_domains.size() * sizeof(int);
  for (const auto& step : steps) {
    const auto* elimination = std::get_if<Elimination>(&step);
    if (elimination == nullptr) continue;
    for (const Factor& factor : elimination->factors) {
      bytes += sizeof(Factor) + 48 + factor.log_values.size() * sizeof(double);
    }
  }
  return static_cast<int64_t>(bytes);
}

}  // namespace bracket
