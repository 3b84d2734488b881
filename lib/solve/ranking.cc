#include "lib/solve/ranking.h"

#include <algorithm>

#include "absl/hash/hash.h"

namespace bracket {

bool Ranking::Offer(const Assignment& assignment, double log_weight) {
  if (!(log_weight > LogLast())) return false;
  const size_t hash = absl::Hash<Assignment>()(assignment);
  const int place = CountFrom(log_weight);
  for (int tied = place; tied-- > 0 && solutions_[tied].log_value == log_weight;) {
    if (hashes_[tied] == hash && solutions_[tied].assignment == assignment) return false;
  }
  solutions_.insert(solutions_.begin() + place, {assignment, log_weight});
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
