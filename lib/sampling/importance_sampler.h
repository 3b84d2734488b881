#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "lib/kernel/log_sum.h"
#include "lib/sampling/confidence_sequence.h"
#include "lib/sampling/wmb_proposal.h"

namespace bracket {

// Importance sampling from the weighted mini-bucket proposal. Variables are the tree's. The same
// seed and counts give the same samples on any number of threads. Not thread-safe.
class ImportanceSampler {
 public:
  static constexpr double kDefaultConfidence = 0.95;

  struct Options {
    double confidence = kDefaultConfidence;
    uint64_t seed = 0;
    bool marginals = false;
  };

  // The tree is as WmbProposal needs it, with a finite bound. A sampler's interval speaks of its
  // own samples: a caller that intersects those of several must split its risk among them.
  ImportanceSampler(std::shared_ptr<const MiniBucketTree> tree, const Options& options);

  // Adds `count` samples, on all workers. If stopped first it adds fewer and returns false.
  bool Draw(int64_t count, const Resources& resources);

  int64_t samples() const { return ratios_.count(); }
  double effective_samples() const { return ratios_.effective_count(); }
  // The log of an unbiased estimate of Z.
  double LogEstimate() const { return proposal_.log_bound() + ratios_.log_mean(); }
  // Holds log Z at every reading at once, with the confidence asked for.
  ConfidenceSequence::LogInterval Interval();
  // Needs Options::marginals. Each is empty until a sample has positive weight.
  Distributions Marginals() const;
  // The sample of the highest value, or empty if none is positive.
  const Assignment& best() const { return best_; }
  double best_log_value() const { return best_log_value_; }

 private:
  void Record(const SampleBatch& batch, int count);
  void Tally(const SampleBatch& batch, int count);

  const WmbProposal proposal_;
  Random seeds_;
  ConfidenceSequence ratios_;  // of the weights to their bound
  Assignment best_;
  double best_log_value_ = kLogZero;
  Distributions tallies_;  // the weight seen in each state, over exp(log_tally_scale_)
  double log_tally_scale_ = kLogZero;
};

}  // namespace bracket
