#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "lib/buckets/mini_bucket_tree.h"
#include "lib/runtime/random.h"

namespace bracket {

// Samples that are drawn side by side, so that their reads of large tables overlap.
struct SampleBatch {
  static constexpr int kSize = 16;

  std::vector<std::array<int, kSize>> states;  // by variable
  // The model's value of each sample, and its importance weight. Both are kLogZero at a dead end.
  std::array<double, kSize> log_value;
  std::array<double, kSize> log_weight;
};

// The proposal of Liu, Fisher and Ihler (2015). Each variable, last eliminated first, is drawn from
// the mixture of its mini-buckets' conditionals, so no importance weight exceeds the tree's bound.
// Thread-safe.
class WmbProposal {
 public:
  // The tree's reductions are power sums of positive weight, and it must not change from now on.
  explicit WmbProposal(std::shared_ptr<const MiniBucketTree> tree);

  const MiniBucketTree& tree() const { return *tree_; }
  double log_bound() const { return log_bound_; }
  void Draw(Random& random, SampleBatch& batch) const;

 private:
  // A table, and where the variables that index it lie in axes_.
  struct Lookup {
    const double* values;
    int64_t state_stride;  // of the variable being drawn
    int first_axis;
    int end_axis;
  };
  using Offsets = std::array<int64_t, SampleBatch::kSize>;

  void AddLookup(const TableView& table, size_t skipped_axes);
  Offsets OffsetsIn(const Lookup& lookup, const SampleBatch& batch) const;
  // Writes, for each sample and state, the log of the mini-bucket's inputs over its message.
  void ReadRatios(int node, const SampleBatch& batch, std::vector<double>& ratios) const;

  const std::shared_ptr<const MiniBucketTree> tree_;
  const double log_bound_;
  std::vector<Lookup> lookups_;    // for each mini-bucket, its message and then its inputs
  std::vector<int> first_lookup_;  // of each mini-bucket, and their end
  std::vector<int> axes_;
};

}  // namespace bracket
