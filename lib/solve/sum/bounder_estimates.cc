// The methods of Bounder that estimate, and prove nothing.

#include <algorithm>
#include <utility>

#include "lib/propagation/propagator.h"
#include "lib/sampling/importance_sampler.h"
#include "lib/simplify/reindex.h"
#include "lib/solve/sum/bounder.h"

namespace bracket {
namespace {

// Estimates of a higher rank replace the others.

constexpr double kPropagationRank = 1;
constexpr double kSamplingRank = 2;

}  // namespace

void Bounder::Propagate(double seconds) {
  constexpr double kIterations = 16;
  constexpr double kDamping = 0.3;
  if (!tree_ || seconds < propagation_seconds_) return;
  const Resources& resources = job_.resources;
  const Stop round(resources.stop, seconds);
  const std::shared_ptr<const FactorGraph> graph(tree_, &tree_->graph());
  JoinGraph joined;
  if (std::exchange(propagation_seconds_, seconds) == 0) {
    job_.board.SetMethod("belief propagation");
    joined = BetheJoinGraph(*graph);
  } else {
    job_.board.SetMethod("join-graph propagation");
    const auto plan =
        PlanWithinBudget(*graph, seconds / kIterations / 4 / builder_.seconds_per_entry(),
                         static_cast<double>(resources.memory->available()) / 3, resources.stop);
    if (!plan) return;
    joined = MiniBucketJoinGraph(*plan);
  }
  const auto made = Propagator::Create(graph, joined, 0, resources);
  if (!made.ok()) return;
  Propagator& propagator = **made;
  do {
    if (!propagator.Iterate(resources)) return;
    if (propagator.iterations() == 4) propagator.set_damping(kDamping);
  } while (!propagator.converged() && !round.Reached());
  std::optional<Propagator::Estimates> estimates = propagator.Read(resources);
  if (!estimates) return;
  propagated_estimate_ = estimates->log_z;
  form_->OfferEstimates(Unordered(std::move(estimates->marginals)), kPropagationRank);
}

void Bounder::Sample(double seconds) {
  // Fewer effective samples than these are less accurate than propagation.
  constexpr double kEnoughForTotal = 100;
  constexpr double kEnoughForMarginals = 2000;
  if (!tree_ || tree_->plan().exact) return;
  job_.board.SetMethod("importance sampling");
  // Sampler k may fail with 1 / (k (k + 1)) of the risk, so that all hold at once.
  sampled_.confidence =
      job_.query.settings.confidence.value_or(ImportanceSampler::kDefaultConfidence);
  ++samplers_;
  const double risk = (1 - sampled_.confidence) / samplers_ / (samplers_ + 1);
  if (1 - risk == 1) return;
  ImportanceSampler sampler(tree_, {1 - risk, random_.Next(), form_->marginals()});
  const Stop round(job_.resources.stop, seconds);
  sampler.Draw(SampleBatch::kSize, job_.resources);
  for (int64_t count = SampleBatch::kSize; sampler.Draw(count, job_.resources.Until(round));)
    count *= 2;
  if (sampler.samples() == 0) return;

  const ConfidenceSequence::LogInterval interval = sampler.Interval();
  sampled_.log_lower = std::max({sampled_.log_lower, interval.lower, job_.board.lower()});
  sampled_.log_upper =
      std::min({sampled_.log_upper, interval.upper + form_->slack(), job_.board.upper()});
  sampled_.log_lower = std::min(sampled_.log_lower, sampled_.log_upper);
  sampled_.samples += sampler.samples();
  job_.board.SetSamplingInterval(sampled_);
  if (!sampler.best().empty()) ConsiderAssignment(Unnumber(sampler.best(), order_));
  if (sampler.effective_samples() < effective_samples_) return;
  effective_samples_ = sampler.effective_samples();
  if (effective_samples_ >= kEnoughForTotal) sampled_estimate_ = sampler.LogEstimate();
  if (effective_samples_ >= kEnoughForMarginals && form_->marginals()) {
    form_->OfferEstimates(Unordered(sampler.Marginals()), kSamplingRank);
  }
}

void Bounder::OfferBestEstimate() const {
  const double lower = job_.board.lower(), upper = job_.board.upper();
  // Lower bounds are usually the closer ones.
  double estimate = lower == kLogZero ? upper : lower + (upper - lower) / 8;
  for (const double better : {propagated_estimate_, sampled_estimate_}) {
    if (lower <= better && better <= upper) estimate = better;
  }
  job_.board.OfferEstimate(estimate, 0);
}

}  // namespace bracket
