#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "lib/buckets/sum/program.h"
#include "lib/kernel/log_sum.h"
#include "lib/runtime/resources.h"

namespace bracket {

// The sum over part of a graph's assignments.
struct PartialSum {
  // Adds a part that shares no assignment with this one.
  void Include(const PartialSum& other);

  double log_total = kLogZero;
  // The distribution of each variable within the part. Empty if not asked for, or the total is 0.
  Distributions marginals;
};

// Runs a program on a graph's tables. It multiplies plain values under a power-of-two scale for
// each table, proves before each step that no product can overflow, and bounds what underflow may
// lose. If that could show in a result, it starts again in logs. Thread-safe.
class SumEvaluator {
 public:
  // Both must outlive the evaluator, which holds a second copy of the graph's entries.
  SumEvaluator(const FactorGraph& graph, const SumProgram& program);

  // The sum over the slice in which the program's sliced variables are as in `assignment`. `arena`
  // has the program's arena_entries. Empty if stopped first. `beliefs` receives the joint marginals
  // of the factors, as far as the program has them.
  std::optional<PartialSum> Run(std::span<const int> assignment, double* arena,
                                const Resources& resources, Distributions* beliefs = nullptr) const;

  bool in_logs() const { return in_logs_; }

 private:
  class Pass;

  const FactorGraph& graph_;
  const SumProgram& program_;
  // Each factor as plain values, divided by the geometric mean of its positive extremes.
  std::vector<double> plain_;
  std::vector<double> half_ranges_;  // in bits
  double log_divisor_ = 0;
  mutable std::atomic<bool> in_logs_ = false;
};

}  // namespace bracket
