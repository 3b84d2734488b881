#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/buckets/conditional_sums.h"
#include "lib/search/aobb.h"
#include "lib/search/deepening.h"
#include "lib/solve/mmap/tables.h"

namespace bracket {

// AND/OR branch and bound over the maximised variables (Marinescu, Dechter and Ihler 2014), in runs
// of falling floor. Each connected set of summed variables is bounded by the tables until all the
// variables around it are assigned, and is then summed exactly.
class MixedSearch {
 public:
  // The tables' order is constrained. `conditional` is the best order with the maximised variables
  // fixed. The problem must outlive this object.
  MixedSearch(const MixedProblem& problem, MixedTables tables, const Order& conditional);

  // Searches until `slice`, reporting as it goes. False once it can do no more.
  bool Run(const Stop& slice);

  // The last assignment that it found, of the problem's variables, if any.
  const Assignment& found() const { return found_; }

 private:
  // A connected set of summed variables.
  struct Part {
    std::vector<int> exits;  // the mini-buckets whose messages leave it
    std::vector<int> factors;
    Scope boundary;
    absl::flat_hash_map<std::vector<int>, double>
        known;         // its costly sums, by the boundary's states
    double doubt = 0;  // the most by which a sum that counted as solved may be too low
  };

  void FindParts();
  // Of the part whose last variable is `top`. Both give an upper bound if stopped first.
  double LogSum(int top, std::span<const int> states, int64_t& work);
  double LogSumBySchedule(Part& part, std::span<const int> states);
  // What the tables have in place of that sum.
  double LogBound(const Part& part, std::span<const int> states) const;
  void Report(const Assignment& states);

  const MixedProblem& problem_;
  const MixedTables tables_;
  const int summed_;
  const std::shared_ptr<const SearchSpace> space_;
  std::optional<Reservation> reservation_;
  absl::flat_hash_map<int, Part> parts_;   // by their last variable
  std::unique_ptr<ConditionalSums> sums_;  // null if they are too wide for it
  int known_count_ = 0;
  bool unfinished_sum_ = false;
  double doubt_ = 0;  // of all parts
  Aobb search_;
  Deepening deepening_;
  bool running_ = false;
  double upper_;
  double work_before_run_ = 0;
  Assignment found_;
};

}  // namespace bracket
