// wmb, and wmb-is, which samples from its upper bound's tables.

#include <algorithm>
#include <limits>

#include "lib/buckets/wmb_tuner.h"
#include "lib/sampling/importance_sampler.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/named/setup.h"

namespace bracket {
namespace {

using Side = WmbTuner::Side;
constexpr int kDefaultPasses = 10;

// One pass of the upper bound, reported. False if stopped first.
bool TightenUpper(const Job& job, const OrderedGraph& ordered, WmbTuner& upper) {
  if (upper.converged()) return true;
  if (!upper.Improve(job.resources)) return false;
  const bool exact = upper.tree()->plan().exact;
  job.board.OfferUpper(upper.log_bound());
  // A tuned upper bound is much nearer the truth than the middle of the two.
  job.board.OfferEstimate(upper.log_bound(), 0);
  if (job.query.task == Task::kMar && upper.log_bound() > kLogZero) {
    std::optional<Distributions> beliefs = upper.Marginals(job.resources);
    if (!beliefs) return false;
    const Distributions marginals = ordered.ToModel(std::move(*beliefs));
    job.board.OfferMarginalEstimates(marginals, 0);
    if (exact) job.board.OfferMarginalBounds(marginals, marginals);
  }
  if (exact) job.board.OfferLower(upper.log_bound());
  return true;
}

absl::StatusOr<StopReason> Sample(const Job& job, const OrderedGraph& ordered,
                                  std::shared_ptr<const MiniBucketTree> tree) {
  constexpr double kSecondsPerReport = 0.05;
  const Settings& settings = job.query.settings;
  const double confidence = settings.confidence.value_or(ImportanceSampler::kDefaultConfidence);
  const bool marginals = job.query.task == Task::kMar;
  ImportanceSampler sampler(std::move(tree), {confidence, settings.seed, marginals});
  const int64_t wanted = settings.samples.value_or(std::numeric_limits<int64_t>::max());
  // Rounds are whole batches, so that their lengths do not change the samples.
  for (int64_t round = SampleBatch::kSize; sampler.samples() < wanted;) {
    const Clock::time_point start = Clock::now();
    const bool complete = sampler.Draw(std::min(round, wanted - sampler.samples()), job.resources);
    if (SecondsSince(start) < kSecondsPerReport) round *= 2;
    const ConfidenceSequence::LogInterval interval = sampler.Interval();
    job.board.SetSamplingInterval({interval.lower, interval.upper, confidence, sampler.samples()});
    if (sampler.LogEstimate() > kLogZero) {
      job.board.OfferAssignment(ordered.ToModel(sampler.best(), job.query.evidence));
      job.board.OfferEstimate(sampler.LogEstimate(), 1);
      if (marginals) job.board.OfferMarginalEstimates(ordered.ToModel(sampler.Marginals()), 1);
    }
    if (!complete) return Stopped();
  }
  return StopReason::kFinished;
}

}  // namespace

absl::StatusOr<StopReason> RunWmb(const Job& job) {
  const Resources& resources = job.resources;
  const OrderedGraph ordered = OrderForNamed(job.model.graph(), job.query, resources.stop);
  const auto plan =
      PlanForNamed(*ordered.graph, job.query.settings, Relaxation::kHolder, resources);
  if (!plan.ok()) return plan.status();
  std::vector<Side> sides = {Side::kUpper};
  if (!plan->exact) sides.push_back(Side::kLower);
  double bytes = 0;
  for (const Side side : sides) bytes += WmbTuner::Bytes(*ordered.graph, *plan, side);
  std::vector<std::unique_ptr<WmbTuner>> tuners;
  for (const Side side : sides) {
    auto tuner = WmbTuner::Create(ordered.graph, *plan, side, resources);
    if (!tuner.ok()) {
      tuners.clear();
      return OutOfMemory("the weighted mini-buckets", bytes, *resources.memory);
    }
    tuners.push_back(std::move(*tuner));
  }

  job.board.SetWidthUsed(plan->width);
  job.board.SetConverged(plan->exact);
  WmbTuner& upper = *tuners.front();
  WmbTuner& lower = *tuners.back();  // the same one if the plan is exact
  for (int pass = 0; pass < job.query.settings.iterations.value_or(kDefaultPasses); ++pass) {
    if (!TightenUpper(job, ordered, upper) || !lower.Improve(resources)) return Stopped();
    job.board.OfferLower(lower.log_bound());
    if (upper.converged() && lower.converged()) {
      job.board.SetConverged(true);
      break;
    }
  }
  return StopReason::kFinished;
}

absl::StatusOr<StopReason> RunWmbSampling(const Job& job) {
  const Resources& resources = job.resources;
  const OrderedGraph ordered = OrderForNamed(job.model.graph(), job.query, resources.stop);
  auto plan = PlanForNamed(*ordered.graph, job.query.settings, Relaxation::kHolder, resources);
  if (!plan.ok()) return plan.status();
  auto made = WmbTuner::Create(ordered.graph, std::move(*plan), Side::kUpper, resources);
  if (!made.ok()) return made.status();

  std::shared_ptr<const MiniBucketTree> tree = (*made)->tree();
  job.board.SetWidthUsed(tree->plan().width);
  const int passes = job.query.settings.iterations.value_or(kDefaultPasses);
  while ((*made)->passes() < passes && !(*made)->converged()) {
    if (!TightenUpper(job, ordered, **made)) return Stopped();
  }
  if (tree->plan().exact || (*made)->log_bound() == kLogZero) return StopReason::kFinished;
  made->reset();
  return Sample(job, ordered, std::move(tree));
}

}  // namespace bracket
