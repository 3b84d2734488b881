#include "lib/solve/ranking.h"

#include <algorithm>

#include "absl/hash/hash.h"

namespace bracket {

bool Ranking::Offer(std::span<const int> states, double log_weight, std::optional<int64_t> cost) {
  if (!(log_weight > LogLast())) return false;
  Assignment assignment(states.begin(), states.end());
  const size_t hash = absl::Hash<Assignment>()(assignment);
  int place = CountFrom(log_weight);
  for (int tied = place; tied-- > 0 && solutions_[tied].log_value == log_weight;) {
    if (hashes_[tied] == hash && solutions_[tied].assignment == assignment) return false;
    if (solutions_[tied].cost > cost) place = tied;
  }
  solutions_.insert(solutions_.begin() + place, {std::move(assignment), log_weight, cost});
  hashes_.insert(hashes_.begin() + place, hash);
  if (solutions_.size() > size_) {
    solutions_.pop_back();
    hashes_.pop_back();
  }
  return true;
}

int Ranking::CountFrom(double log_weight) const {
  const auto heavy = [&](const Solution& solution) { return solution.log_value >= log_weight; };
  return static_cast<int>(std::partition_point(solutions_.begin(), solutions_.end(), heavy) -
                          solutions_.begin());
}

}  // namespace bracket
