#pragma once

#include <span>
#include <vector>

#include "lib/solve/answer.h"

namespace bracket {

// The board's part for the K best: the heaviest distinct assignments so far, best first. Of tied
// ones, the cheapest and then the first offered comes first.
class Ranking {
 public:
  explicit Ranking(int size) : size_(size) {}

  // Returns whether the list changed. An assignment must always come with the same weight.
  bool Offer(std::span<const int> states, double log_weight,
             std::optional<int64_t> cost = std::nullopt);

  const std::vector<Solution>& solutions() const { return solutions_; }
  // Zero weight until the list is full.
  double LogLast() const {
    return solutions_.size() < size_ ? kLogZero : solutions_.back().log_value;
  }
  // How many weigh at least so much.
  int CountFrom(double log_weight) const;

 private:
  const int size_;
  std::vector<Solution> solutions_;
  std::vector<size_t> hashes_;  // of each solution, so that a long run of ties is quick to search
};

}  // namespace bracket
