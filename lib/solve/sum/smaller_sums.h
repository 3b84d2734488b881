#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "lib/solve/sum/bounder.h"
#include "lib/solve/sum/exact.h"

namespace bracket {

// Sums that simplify further than the query's own, and may be within reach where it is not: with
// barren variables dropped despite their rounded rows, of Z without the marginals, and of a few
// marginals at a time.
class SmallerSums {
 public:
  // Keeps those that are much cheaper than `whole`. The job must outlive this object.
  SmallerSums(const Job& job, const std::vector<int>& wanted, const ExactSum& whole);

  // Whether any is left to work on.
  bool useful() const { return rounded_ || total_ || !pending_.empty(); }
  void Round(double seconds);

 private:
  // Sums it, or else bounds it. Returns whether it is done.
  bool Advance(ExactSum& exact, std::optional<Bounder>& bounder, double seconds) const;
  void SumFewMarginalsAtATime(double seconds);

  const Job& job_;
  SumTolerances tolerances_;  // of the sums that leave out variables
  std::unique_ptr<ExactSum> rounded_;
  std::unique_ptr<ExactSum> total_;
  std::optional<Bounder> rounded_bounder_;
  std::optional<Bounder> total_bounder_;
  std::deque<int> pending_;  // wanted variables that have had no sum of their own
  size_t batch_ = 1;
};

}  // namespace bracket
