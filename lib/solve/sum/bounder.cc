#include "lib/solve/sum/bounder.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "lib/buckets/sum/mean_field.h"
#include "lib/buckets/wmb_tuner.h"
#include "lib/propagation/propagator.h"
#include "lib/sampling/importance_sampler.h"
#include "lib/search/sum_beam.h"
#include "lib/search/sum_walk_bounds.h"
#include "lib/simplify/reindex.h"

namespace bracket {
namespace {

// Estimates of a higher rank replace the others.
constexpr double kTablesRank = 0;
constexpr double kPropagationRank = 1;
constexpr double kSamplingRank = 2;

double Available(const Job& job) { return static_cast<double>(job.resources.memory->available()); }

}  // namespace

Bounder::Bounder(const Job& job, std::shared_ptr<const Formulation> form)
    : job_(job), form_(std::move(form)), random_(job.query.settings.seed) {}

PerState Bounder::Unordered(PerState per_state) const {
  PerState unordered(per_state.size());
  for (size_t i = 0; i < per_state.size(); ++i) unordered[order_[i]] = std::move(per_state[i]);
  return unordered;
}

void Bounder::BuildTables(const std::vector<int>& order, double seconds) {
  // Tuning gains about as much from its first few passes as from ten times the entries.
  constexpr double kPasses = 20;
  const Resources& resources = job_.resources;
  const Stop round(resources.stop, seconds);
  job_.board.SetMethod("weighted mini-buckets");
  tree_.reset();
  const auto copy =
      Reservation::Make(resources.memory, static_cast<double>(form_->graph().Bytes()));
  if (!copy) return;
  order_ = order;
  const auto graph = std::make_shared<FactorGraph>(Renumber(form_->graph(), order));
  table_work_ = seconds / kPasses / seconds_per_entry_;
  std::optional<MiniBucketPlan> plan =
      PlanWithinBudget(*graph, table_work_, Available(job_) / 3, resources.stop);
  if (!plan) return;
  const double work = plan->work + 200.0 * static_cast<double>(plan->nodes.size());
  const auto made = WmbTuner::Create(graph, std::move(*plan), WmbTuner::Side::kUpper, resources);
  if (!made.ok()) return;
  WmbTuner& tuner = **made;
  for (double pass_seconds = 0;
       tuner.passes() == 0 || (!tuner.converged() && round.SecondsLeft() > pass_seconds);) {
    const Clock::time_point start = Clock::now();
    if (!tuner.Improve(resources)) return;
    pass_seconds = SecondsSince(start) * (tuner.passes() == 1 ? 3 : 1);
    seconds_per_entry_ = pass_seconds / 3 / work;
    form_->OfferUpper(tuner.log_bound());
    job_.board.OfferEstimate(tuner.log_bound(), kTablesRank);
  }
  if (tuner.log_bound() == kLogZero) return;
  tree_ = tuner.tree();
  if (!tree_->plan().exact) return;
  PartialSum whole{tuner.log_bound()};
  if (form_->marginals())
    whole.marginals = Unordered(tuner.Marginals(resources).value_or(PerState()));
  form_->OfferPart(whole, kLogZero);
}

double Bounder::Search(double seconds) {
  constexpr int64_t kMostWidthForAssignment = 1024;
  if (!tree_) return 0;
  job_.board.SetMethod("search of the heaviest assignments");
  const FactorGraph& graph = tree_->graph();
  const Stop round(job_.resources.stop, seconds);
  if (seconds_per_width_ == 0)
    seconds_per_width_ = 1e-7 * static_cast<double>(graph.factors.size() + 1);
  double width = std::clamp(seconds / seconds_per_width_, 1.0, 0x1p28);
  // Zeros can empty a narrow beam, so that the first assignment may need the widest.
  const bool dive = width > 8 * kMostWidthForAssignment && !assignment_.empty();
  double share = 0;
  for (bool narrow = dive;;) {
    SumBeamOptions options{.width = narrow ? kMostWidthForAssignment : static_cast<int64_t>(width),
                           .marginals = form_->marginals() && !narrow,
                           .assignment = narrow || !dive};
    const double tolerance = form_->marginals() ? 4e-10 : Board::Tolerance(form_->lower());
    options.log_negligible = form_->lower() + std::log(tolerance / 2);
    const Clock::time_point start = Clock::now();
    absl::StatusOr<SumBeamResult> result = SumByBeam(*tree_, options, job_.resources);
    if (absl::IsResourceExhausted(result.status()) && !narrow && width >= 4 && !round.Reached()) {
      width /= 4;
      continue;
    }
    if (!result.ok()) return share;
    job_.board.AddNodes(result->nodes);
    result->kept.marginals = Unordered(std::move(result->kept.marginals));
    form_->OfferPart(result->kept, result->log_dropped);
    if (result->kept.log_total != kLogZero)
      share = 1 / (1 + std::exp(result->log_dropped - result->kept.log_total));
    if (!result->assignment.empty() && graph.LogWeight(result->assignment) > assignment_weight_) {
      assignment_weight_ = graph.LogWeight(result->assignment);
      assignment_ = Unnumber(result->assignment, order_);
    }
    if (std::exchange(narrow, false)) continue;
    seconds_per_width_ = SecondsSince(start) / width;
    return share;
  }
}

void Bounder::RaiseMeanField(double seconds) {
  constexpr int kPartitions = 3;
  constexpr int kSweeps = 3;
  if (assignment_.empty()) return;
  job_.board.SetMethod("structured mean field");
  const FactorGraph& graph = form_->graph();
  const bool has_zeros =
      std::any_of(graph.factors.begin(), graph.factors.end(), [](const Factor& factor) {
        return std::count(factor.log_values.begin(), factor.log_values.end(), kLogZero) > 0;
      });
  PerState certain(graph.domains.size());
  for (size_t variable = 0; variable < certain.size(); ++variable) {
    certain[variable].resize(graph.domains[variable]);
    certain[variable][assignment_[variable]] = 1;
  }
  const Stop round(job_.resources.stop, seconds);
  // Each partition starts from the last one's result, which also moves it out of local optima.
  PerState start = has_zeros || mean_field_bound_ < assignment_weight_ ? certain : mean_field_;
  for (double last = 0; round.SecondsLeft() > last;) {
    const Clock::time_point begin = Clock::now();
    std::optional<MeanField> field = StructuredMeanField(
        graph, start, seconds / kPartitions / (kSweeps + 1), kSweeps, random_, job_.resources);
    if (!field) return;
    form_->OfferLower(field->log_lower);
    if (field->log_lower > mean_field_bound_) {
      mean_field_bound_ = field->log_lower;
      mean_field_ = field->marginals;
    }
    if (!has_zeros) start = std::move(field->marginals);
    last = SecondsSince(begin) / 2;
  }
}

void Bounder::Propagate(double seconds) {
  constexpr double kIterations = 16;
  constexpr double kDamping = 0.3;
  if (!tree_) return;
  const Resources& resources = job_.resources;
  const Stop round(resources.stop, seconds);
  const std::shared_ptr<const FactorGraph> graph(tree_, &tree_->graph());
  JoinGraph joined;
  if (propagations_++ == 0) {
    job_.board.SetMethod("belief propagation");
    joined = BetheJoinGraph(*graph);
  } else {
    job_.board.SetMethod("join-graph propagation");
    const auto plan = PlanWithinBudget(*graph, seconds / kIterations / 4 / seconds_per_entry_,
                                       Available(job_) / 3, resources.stop);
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
  job_.board.OfferEstimate(estimates->log_z, kPropagationRank);
  form_->OfferEstimates(Unordered(std::move(estimates->marginals)), kPropagationRank);
}

void Bounder::Sample(double seconds) {
  constexpr double kDefaultConfidence = 0.95;
  // Fewer effective samples than these are less accurate than propagation.
  constexpr double kEnoughForTotal = 100;
  constexpr double kEnoughForMarginals = 2000;
  if (!tree_ || tree_->plan().exact) return;
  job_.board.SetMethod("importance sampling");
  // Sampler k may fail with 1 / (k (k + 1)) of the risk, so that all hold at once.
  sampled_.confidence = job_.query.settings.confidence.value_or(kDefaultConfidence);
  ++samplers_;
  const double risk = (1 - sampled_.confidence) / samplers_ / (samplers_ + 1);
  if (1 - risk == 1) return;
  ImportanceSampler sampler(tree_, {1 - risk, random_.Next(), form_->marginals()});
  const Stop round(job_.resources.stop, seconds);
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
  form_->OfferLower(sampler.best_log_value());
  if (sampler.best_log_value() > assignment_weight_) {
    assignment_weight_ = sampler.best_log_value();
    assignment_ = Unnumber(sampler.best(), order_);
  }
  const double effective = sampler.effective_samples();
  const double rank = kSamplingRank + std::log1p(effective);
  if (effective >= kEnoughForTotal) job_.board.OfferEstimate(sampler.LogEstimate(), rank);
  if (effective >= kEnoughForMarginals && form_->marginals()) {
    form_->OfferEstimates(Unordered(sampler.Marginals()), rank);
  }
}

void Bounder::BoundLocally(double seconds) {
  constexpr double kLeastSteps = 1000;
  constexpr double kClosed = 1e-10;
  const Resources& resources = job_.resources;
  const FactorGraph& graph = form_->graph();
  const auto copy = Reservation::Make(resources.memory, static_cast<double>(graph.Bytes()));
  // The odds are those of a distribution only if there is one.
  if (!copy || !form_->marginals() || form_->lower() == kLogZero) return;
  job_.board.SetMethod("neighbourhood bounds");
  local_widths_.resize(graph.domains.size(), 1);
  std::vector<int> open = form_->wanted();
  std::erase_if(open, [&](int variable) { return local_widths_[variable] <= kClosed; });
  const int threads = resources.workers.threads();
  const double steps =
      std::max(kLeastSteps, 1e9 * seconds * threads / static_cast<double>(open.size() + 1));
  const WalkBounds bounds(graph);
  PerState lower(graph.domains.size()), upper(graph.domains.size());
  std::atomic<size_t> next = 0;
  resources.workers.ParallelFor(threads, [&](int64_t) {
    WalkBounds::Walker walker(bounds, resources.stop);
    for (size_t i; !resources.stop.Reached() && (i = next++) < open.size();) {
      WalkBounds::Interval interval = walker.Bound(open[i], steps);
      local_widths_[open[i]] = interval.Width();
      lower[open[i]] = std::move(interval.lower);
      upper[open[i]] = std::move(interval.upper);
    }
  });
  if (!resources.stop.Requested()) form_->OfferBounds(std::move(lower), std::move(upper));
}

}  // namespace bracket
