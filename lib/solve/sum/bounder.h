#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lib/buckets/mini_bucket_tree.h"
#include "lib/buckets/sum/mean_field.h"
#include "lib/runtime/random.h"
#include "lib/search/sum_beam.h"
#include "lib/solve/sum/formulation.h"
#include "lib/solve/sum/table_builder.h"

namespace bracket {

// The approximate methods on one formulation. Each works for about the given seconds, reports what
// it finds, and does nothing if memory is short or it could only repeat itself.
class Bounder {
 public:
  // The job must outlive this object.
  Bounder(const Job& job, std::shared_ptr<const Formulation> form);

  // Runs every method, dividing the time by what each has been achieving.
  void Round(const std::vector<int>& order, double seconds);
  // Goes on with another formulation of the same query.
  void Switch(std::shared_ptr<const Formulation> form);
  void ReleaseTables() { tree_.reset(); }

  // Tuned weighted mini-buckets along `order`: an upper bound, and what the next three work on.
  void BuildTables(const std::vector<int>& order, double seconds);
  // Both bounds, from the heaviest partial assignments.
  void Search(double seconds);
  // Estimates by belief propagation, on the factors at first and then on growing join graphs.
  void Propagate(double seconds);
  // Estimates, and the sampling interval.
  void Sample(double seconds);
  // Both bounds from the MPE: its weight, and that times the number of assignments.
  void BoundByMode(double seconds);
  // A lower bound by structured mean field, from the best assignment so far.
  void RaiseMeanField(double seconds);
  // Intervals for the wanted marginals from their neighbourhoods.
  void BoundLocally(double seconds);

 private:
  // From the tables' variable numbers to the formulation's.
  PerState Unordered(PerState per_state) const;
  void ConsiderAssignment(Assignment assignment);
  double LogAssignments() const;
  // RESOURCE_EXHAUSTED or CANCELLED if it could not end.
  absl::Status RunBeam(SumBeamOptions options);
  void OfferBestEstimate() const;

  const Job& job_;
  std::shared_ptr<const Formulation> form_;
  Random random_;
  TableBuilder builder_;
  std::vector<int> order_;
  std::shared_ptr<const MiniBucketTree> tree_;
  double table_seconds_ = 0;      // that the tree was given
  double searched_width_ = 0;     // on this tree
  double most_width_ = 0x1p28;    // that memory allows
  double seconds_per_width_ = 0;  // measured
  double searched_share_ = 0;     // of its upper bound, that the last search summed exactly
  double local_gain_ = 1;         // the share of their widths that neighbourhoods last removed
  double mean_field_gain_ = 1;    // the share of the gap that it last closed

  Assignment assignment_;
  double assignment_weight_ = kLogZero;
  bool mode_proved_ = false;
  MeanField mean_field_;
  double propagation_seconds_ = 0;  // the most that it has been given
  int samplers_ = 0;
  SamplingInterval sampled_;
  double propagated_estimate_ = kInfinity;
  double sampled_estimate_ = kInfinity;
  double effective_samples_ = 0;      // behind that
  std::vector<double> local_widths_;  // of each variable
};

}  // namespace bracket
