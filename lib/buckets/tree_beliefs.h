#pragma once

#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/buckets/mini_bucket_tree.h"
#include "lib/kernel/log_sum.h"

namespace bracket {

// The backward pass of weighted mini-buckets (Liu and Ihler 2011). A mini-bucket's belief is the
// derivative of the tree's bound with respect to its tables: with no bucket split, its marginal.
//
// The tree must outlive this object, and all its reductions must be power sums. Methods that take
// Resources are false or empty if stopped first. Not thread-safe.
class TreeBeliefs {
 public:
  // With `reverse`, weights may be negative.
  static double Bytes(const FactorGraph& graph, const MiniBucketPlan& plan, bool reverse);
  static absl::StatusOr<TreeBeliefs> Create(const MiniBucketTree& tree, bool reverse,
                                            const Resources& resources);

  // Says that the tree has changed, so that the next Update starts again from the roots.
  void Invalidate() { pending_ = static_cast<int>(backward_.size()); }
  // Runs or resumes the backward pass, unless it is complete. The tree's bound must be finite.
  bool Update(const Resources& resources);
  // Updates, and gives each variable's belief. With no bucket split they are exact.
  std::optional<Distributions> Marginals(const Resources& resources);

  // These two combine a mini-bucket's present inputs with what the last Update sent back to it.
  // Writes the logs of its belief over an ascending part of its scope, not normalised.
  bool LogBelief(int node, std::span<const int> scope, double* output, const Resources& resources);
  // The entropy of its variable given its others, which is the bound's derivative with respect to
  // its weight. `log_total` is the log of the sum of its LogBelief. For split buckets only.
  std::optional<double> Entropy(int node, double log_total, const Resources& resources);

 private:
  explicit TreeBeliefs(const MiniBucketTree& tree) : tree_(&tree) {}

  TableView Backward(int node) const { return {tree_->Message(node).scope, backward_[node]}; }
  // Leaves the mini-bucket's inputs in inputs_.
  void Gather(int node);
  bool SumInputs(int node, std::span<const int> scope, double* output, const Resources& resources);
  bool SendToChildren(int node, const Resources& resources);
  void TurnBeliefIntoMessage(int node);

  const MiniBucketTree* tree_;
  Slab slab_;
  // Over each message's scope: weight * log belief - message.
  std::vector<double*> backward_;
  double* trial_message_ = nullptr;
  double* input_copies_ = nullptr;
  int pending_ = 0;  // the mini-buckets before this one have not sent to their children
  std::vector<TableView> inputs_;
};

}  // namespace bracket
