#include "lib/sampling/importance_sampler.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bracket {

ImportanceSampler::ImportanceSampler(std::shared_ptr<const MiniBucketTree> tree,
                                     const Options& options)
    : proposal_(std::move(tree)), seeds_(options.seed), ratios_(options.confidence) {
  if (!options.marginals) return;
  for (const int size : proposal_.tree().graph().domains) tallies_.emplace_back(size);
}

bool ImportanceSampler::Draw(int64_t count, const Resources& resources) {
  // A round is about a millisecond. The stop is polled only between rounds, so that which samples
  // count never depends on their values.
  constexpr int64_t kNodesPerTask = 1 << 10;
  const int64_t per_task = 1 + kNodesPerTask / (1 + std::ssize(proposal_.tree().plan().nodes));
  std::vector<SampleBatch> batches;
  std::vector<uint64_t> seeds;
  while (count > 0) {
    if (resources.stop.Reached()) return false;
    const int64_t size =
        std::min(per_task * resources.workers.threads(), (count - 1) / SampleBatch::kSize + 1);
    batches.resize(size);
    seeds.resize(size);
    for (uint64_t& seed : seeds) seed = seeds_.Next();
    resources.workers.ParallelFor((size - 1) / per_task + 1, [&](int64_t task) {
      for (int64_t i = task * per_task; i < std::min(size, (task + 1) * per_task); ++i) {
        Random random(seeds[i]);
        proposal_.Draw(random, batches[i]);
      }
    });
    for (const SampleBatch& batch : batches) {
      const int taken = static_cast<int>(std::min<int64_t>(count, SampleBatch::kSize));
      Record(batch, taken);
      count -= taken;
    }
  }
  return true;
}

void ImportanceSampler::Record(const SampleBatch& batch, int count) {
  for (int i = 0; i < count; ++i) {
    ratios_.Add(batch.log_weight[i] - proposal_.log_bound());
    if (batch.log_value[i] <= best_log_value_) continue;
    best_log_value_ = batch.log_value[i];
    best_.clear();
    for (const auto& states : batch.states) best_.push_back(states[i]);
  }
  if (!tallies_.empty()) Tally(batch, count);
}

void ImportanceSampler::Tally(const SampleBatch& batch, int count) {
  const double heaviest = *std::max_element(&batch.log_weight[0], &batch.log_weight[0] + count);
  if (heaviest == kLogZero) return;
  if (heaviest > log_tally_scale_) {
    const double shrink = std::exp(log_tally_scale_ - heaviest);
    for (std::vector<double>& tally : tallies_) {
      for (double& weight : tally) weight *= shrink;
    }
    log_tally_scale_ = heaviest;
  }
  std::array<double, SampleBatch::kSize> weights;
  for (int i = 0; i < count; ++i) weights[i] = std::exp(batch.log_weight[i] - log_tally_scale_);
  for (size_t variable = 0; variable < tallies_.size(); ++variable) {
    for (int i = 0; i < count; ++i) tallies_[variable][batch.states[variable][i]] += weights[i];
  }
}

ConfidenceSequence::LogInterval ImportanceSampler::Interval() {
  const ConfidenceSequence::LogInterval ratio = ratios_.Read();
  return {proposal_.log_bound() + ratio.lower, proposal_.log_bound() + ratio.upper};
}

Distributions ImportanceSampler::Marginals() const {
  if (log_tally_scale_ == kLogZero) return Distributions(tallies_.size());
  Distributions marginals = tallies_;
  for (std::vector<double>& marginal : marginals) {
    const double total = std::accumulate(marginal.begin(), marginal.end(), 0.0);
    for (double& weight : marginal) weight /= total;
  }
  return marginals;
}

}  // namespace bracket
