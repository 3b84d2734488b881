#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/buckets/mini_bucket_tree.h"
#include "lib/buckets/tree_beliefs.h"

namespace bracket {

// Weighted mini-bucket elimination (Liu and Ihler 2011): a bound on log Z that each pass tightens
// by shifting costs and weights within the split buckets. A pass that would loosen it is undone,
// and the next takes a shorter step. Not thread-safe.
class WmbTuner {
 public:
  enum class Side {
    kUpper,  // Hölder: a bucket's weights are positive
    kLower,  // reverse Hölder: all but one are negative. Zeros often leave this bound empty.
  };

  // All that Create reserves: about twice the plan's bytes.
  static double Bytes(const FactorGraph& graph, const MiniBucketPlan& plan, Side side);
  // Computes nothing. RESOURCE_EXHAUSTED names the bytes needed.
  static absl::StatusOr<std::unique_ptr<WmbTuner>> Create(std::shared_ptr<const FactorGraph> graph,
                                                          MiniBucketPlan plan, Side side,
                                                          const Resources& resources);

  // Runs one pass. The first matches moments; each later one costs about three times as much.
  // False if stopped first, and the next call then resumes that pass.
  bool Improve(const Resources& resources);

  // The best so far: infinite before the first pass ends, and valid at any time.
  double log_bound() const { return bound_; }
  int passes() const { return passes_; }
  // More passes would gain next to nothing.
  bool converged() const { return converged_; }

  // These need the last call of Improve to have returned true. The tree is then worth log_bound().
  // It may outlive the tuner, and changes with each pass.
  std::shared_ptr<const MiniBucketTree> tree() const { return tree_; }
  // Estimates, exact if no bucket is split. The bound must be finite. Empty if stopped first.
  std::optional<Distributions> Marginals(const Resources& resources) {
    return beliefs_.Marginals(resources);
  }

 private:
  WmbTuner(std::shared_ptr<MiniBucketTree> tree, TreeBeliefs beliefs, Slab saved, Side side);

  bool Forward(const Resources& resources);
  bool Adjust(int variable, const Resources& resources);
  void StartReverseWeights(int variable);
  void ShiftCosts(int variable);
  void ShiftWeights(int variable, const std::vector<double>& entropies);
  // Copies the shifts and weights to the saved ones, or back.
  void CopyParameters(bool save);

  const std::shared_ptr<MiniBucketTree> tree_;
  TreeBeliefs beliefs_;
  const Side side_;
  Slab slab_;  // the saved shifts, then log_beliefs_
  std::vector<double> saved_weights_;
  double* log_beliefs_;  // of each mini-bucket of one bucket, over its matched variables
  double bound_;
  double step_ = 1;
  int passes_ = 0;
  bool converged_ = false;
  // Where the pass stands.
  int next_node_ = 0;
  int adjusted_variable_ = -1;
  bool undoing_ = false;
};

}  // namespace bracket
