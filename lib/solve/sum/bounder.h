#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lib/buckets/mini_bucket_tree.h"
#include "lib/runtime/random.h"
#include "lib/solve/sum/formulation.h"

namespace bracket {

// The approximate methods on one formulation. Each call works for about the given seconds, reports
// what it finds, and does nothing if memory is short. The last four need tables.
class Bounder {
 public:
  // The job must outlive this object.
  Bounder(const Job& job, std::shared_ptr<const Formulation> form);

  // Tuned weighted mini-buckets along `order`: an upper bound, and the guide of search and
  // sampling.
  void BuildTables(const std::vector<int>& order, double seconds);
  // Both bounds, from the heaviest partial assignments. Returns the share of the upper bound that
  // it summed exactly.
  double Search(double seconds);
  // A lower bound by structured mean field, from the best assignment that search has found.
  void RaiseMeanField(double seconds);
  // Estimates by belief propagation, on the factors at first and then on growing join graphs.
  void Propagate(double seconds);
  // Estimates, and the sampling interval.
  void Sample(double seconds);

  // Intervals for the wanted marginals from their neighbourhoods.
  void BoundLocally(double seconds);

 private:
  // From the tables' variable numbers to the formulation's.
  PerState Unordered(PerState per_state) const;

  const Job& job_;
  const std::shared_ptr<const Formulation> form_;
  Random random_;
  std::vector<int> order_;
  std::shared_ptr<const MiniBucketTree> tree_;
  double table_work_ = 0;
  // Measured, so that each call can size its work.
  double seconds_per_entry_ = 1.5e-8;
  double seconds_per_width_ = 0;
  Assignment assignment_;
  double assignment_weight_ = kLogZero;
  PerState mean_field_;
  double mean_field_bound_ = kLogZero;
  int propagations_ = 0;
  int samplers_ = 0;
  SamplingInterval sampled_;
  std::vector<double> local_widths_;  // of each wanted variable
};

}  // namespace bracket
