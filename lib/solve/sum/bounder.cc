#include "lib/solve/sum/bounder.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <utility>

#include "lib/buckets/tree_beliefs.h"
#include "lib/propagation/propagator.h"
#include "lib/sampling/importance_sampler.h"

#include "lib/search/sum_walk_bounds.h"
#include "lib/simplify/reindex.h"

namespace bracket {
namespace {

// Estimates of a higher rank replace the others.

constexpr double kPropagationRank = 1;
constexpr double kSamplingRank = 2;
constexpr double kSetupSecondsPerFactor = 2e-6;

double Available(const Job& job) { return static_cast<double>(job.resources.memory->available()); }

}  // namespace

Bounder::Bounder(const Job& job, std::shared_ptr<const Formulation> form)
    : job_(job),
      form_(std::move(form)),
      random_(job.query.settings.seed),
      builder_(form_, random_.Next()) {}

void Bounder::Round(const std::vector<int>& order, double seconds) {
  const Stop round(job_.resources.stop, seconds);
  // Once search holds much of the mass, or nothing else can find any, it alone can finish the job.
  const bool searching = searched_share_ > 1e-3 || (tree_ && assignment_.empty());
  const double unit = seconds * (searching ? 0.015 : 0.05);
  const double propagation = unit * (form_->marginals() ? 3 : 1);
  const double local = !form_->marginals() ? 0
                                           : unit * (local_gain_ > 0.3    ? 8
                                                     : local_gain_ > 0.03 ? 3
                                                                          : 1);
  const double mean_field = unit * (mean_field_gain_ > 0.02 ? 3 : 1);
  const double sampling = unit * (effective_samples_ > 10 ? 3 : 1);
  const double rest = propagation + local + mean_field + sampling;
  // On a large model, even setting a method up takes time that must be there.
  const double setup = kSetupSecondsPerFactor * static_cast<double>(form_->graph().factors.size());
  const auto going = [&] {
    return !job_.resources.stop.Reached() && job_.resources.stop.SecondsLeft() > setup / 2;
  };
  if (going()) BuildTables(order, 0.45 * (seconds - rest));
  // A wider search takes longer than in proportion, and one that is cut off gives nothing.
  if (going()) Search(0.9 * std::max(round.SecondsLeft() - rest, seconds / 4));
  OfferBestEstimate();
  if (going()) BoundLocally(local);
  if (going()) Propagate(propagation);
  if (going() && (mean_field > 4 * setup || (mean_field_gain_ == 1 && !searching)))
    RaiseMeanField(std::max(mean_field, 16 * setup));
  if (going()) Sample(sampling);
  OfferBestEstimate();
}

void Bounder::Switch(std::shared_ptr<const Formulation> form) {
  form_ = std::move(form);
  builder_ = TableBuilder(form_, random_.Next());
  tree_.reset();
  assignment_.clear();
  assignment_weight_ = kLogZero;
  mean_field_ = {};
  local_widths_.clear();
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

PerState Bounder::Unordered(PerState per_state) const {
  PerState unordered(per_state.size());
  for (size_t i = 0; i < per_state.size(); ++i) unordered[order_[i]] = std::move(per_state[i]);
  return unordered;
}

void Bounder::BuildTables(const std::vector<int>& order, double seconds) {
  if (tree_ && seconds < table_seconds_) return;
  job_.board.SetMethod("weighted mini-buckets");
  table_seconds_ = seconds;
  searched_width_ = 0;
  tree_.reset();
  TableBuilder::Tables tables = builder_.Build(order, seconds, job_.resources);
  order_ = std::move(tables.order);
  tree_ = std::move(tables.tree);
  if (!tree_ || !tree_->plan().exact) return;
  PartialSum whole{tree_->LogBound()};
  if (form_->marginals()) {
    auto beliefs = TreeBeliefs::Create(*tree_, false, job_.resources);
    if (beliefs.ok())
      whole.marginals = Unordered(beliefs->Marginals(job_.resources).value_or(PerState()));
  }
  form_->OfferPart(whole, kLogZero);
}

void Bounder::ConsiderAssignment(const Assignment& ordered) {
  if (ordered.empty()) return;
  const double weight = tree_->graph().LogWeight(ordered);
  if (!(weight > assignment_weight_)) return;
  assignment_weight_ = weight;
  assignment_ = Unnumber(ordered, order_);
  form_->OfferLower(weight);
}

absl::Status Bounder::RunBeam(SumBeamOptions options) {
  // Half of what the board tolerates may be given up for speed.
  const double tolerance = Board::Tolerance(form_->marginals() ? 0 : form_->lower());
  options.log_negligible = form_->lower() + std::log(tolerance / 2);
  absl::StatusOr<SumBeamResult> result = SumByBeam(*tree_, options, job_.resources);
  if (!result.ok()) return result.status();
  job_.board.AddNodes(result->nodes);
  result->kept.marginals = Unordered(std::move(result->kept.marginals));
  form_->OfferPart(result->kept, result->log_dropped);
  if (result->kept.log_total != kLogZero) {
    searched_share_ = 1 / (1 + std::exp(result->log_dropped - result->kept.log_total));
  }
  ConsiderAssignment(result->assignment);
  return absl::OkStatus();
}

void Bounder::Search(double seconds) {
  // Tracing an assignment costs memory, so a narrow search does that, once one is known to succeed.
  constexpr int64_t kNarrow = 512;
  if (!tree_) return;
  const Stop round(job_.resources.stop, seconds);
  if (seconds_per_width_ == 0)
    seconds_per_width_ = 1e-7 * static_cast<double>(tree_->graph().factors.size() + 1);
  const auto affordable = [&] {
    return std::clamp(round.SecondsLeft() / seconds_per_width_, 1.0, most_width_);
  };
  double width = affordable();
  if (width < 1.3 * searched_width_) return;
  job_.board.SetMethod("search of the heaviest assignments");
  const bool apart = width > 64 * kNarrow && !assignment_.empty();
  if (apart && !RunBeam({.width = kNarrow, .assignment = true}).ok()) return;
  // The cost of a width depends on the tables, so a long search on new ones is rehearsed.
  if (apart && searched_width_ == 0) width /= 12;
  while (!job_.resources.stop.Reached()) {
    const Clock::time_point start = Clock::now();
    const absl::Status status = RunBeam({.width = static_cast<int64_t>(width),
                                         .marginals = form_->marginals(),
                                         .assignment = !apart});
    if (absl::IsResourceExhausted(status) && width >= 4 && !round.Reached()) {
      most_width_ = width /= 3;
      continue;
    }
    if (!status.ok()) return;
    seconds_per_width_ = SecondsSince(start) / width;
    searched_width_ = width;
    width = affordable();
    if (!apart || width < 1.5 * searched_width_) return;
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
  PerState start =
      has_zeros || mean_field_.log_lower < assignment_weight_ ? certain : mean_field_.marginals;
  const double before = job_.board.lower(), gap = job_.board.upper() - before;
  mean_field_gain_ = 0;
  for (double last = 0; round.SecondsLeft() > last;) {
    const Clock::time_point begin = Clock::now();
    std::optional<MeanField> field = StructuredMeanField(
        graph, start, seconds / kPartitions / (kSweeps + 1), kSweeps, random_, job_.resources);
    if (!field) return;
    form_->OfferLower(field->log_lower);
    mean_field_gain_ = (job_.board.lower() - before) / gap;
    if (field->log_lower > mean_field_.log_lower) mean_field_ = *field;
    if (!has_zeros) start = std::move(field->marginals);
    last = SecondsSince(begin);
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
    const auto plan =
        PlanWithinBudget(*graph, seconds / kIterations / 4 / builder_.seconds_per_entry(),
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
  propagated_estimate_ = estimates->log_z;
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
  ConsiderAssignment(sampler.best());
  if (sampler.effective_samples() < effective_samples_) return;
  effective_samples_ = sampler.effective_samples();
  if (effective_samples_ >= kEnoughForTotal) sampled_estimate_ = sampler.LogEstimate();
  if (effective_samples_ >= kEnoughForMarginals && form_->marginals()) {
    form_->OfferEstimates(Unordered(sampler.Marginals()), kSamplingRank);
  }
}

void Bounder::BoundLocally(double seconds) {
  constexpr double kLeastSteps = 1000;
  constexpr double kClosed = 1e-10;
  const Resources& resources = job_.resources;
  const FactorGraph& graph = form_->graph();
  const auto copy = Reservation::Make(resources.memory, 2.0 * static_cast<double>(graph.Bytes()));
  // The odds are those of a distribution only if there is one.
  if (!copy || !form_->marginals() || form_->lower() == kLogZero) return;
  job_.board.SetMethod("neighbourhood bounds");
  local_widths_.resize(graph.domains.size(), 1);
  std::vector<int> open = form_->wanted();
  std::erase_if(open, [&](int variable) { return local_widths_[variable] <= kClosed; });
  const int threads = resources.workers.threads();
  const double steps =
      std::max(kLeastSteps, 1e9 * seconds * threads / static_cast<double>(open.size() + 1));
  const auto total_width = [&] {
    return std::accumulate(open.begin(), open.end(), kClosed,
                           [&](double sum, int variable) { return sum + local_widths_[variable]; });
  };
  const double before = total_width();
  const WalkBounds bounds(graph);
  PerState lower(graph.domains.size()), upper(graph.domains.size());
  std::atomic<size_t> next = 0;
  resources.workers.ParallelFor(threads, [&](int64_t) {
    WalkBounds::Walker walker(bounds, resources.stop);
    for (size_t i; !resources.stop.Reached() && (i = next++) < open.size();) {
      WalkBounds::Interval interval = walker.Bound(open[i], steps);
      local_widths_[open[i]] = std::min(local_widths_[open[i]], interval.Width());
      lower[open[i]] = std::move(interval.lower);
      upper[open[i]] = std::move(interval.upper);
    }
  });
  local_gain_ = 1 - total_width() / before;
  if (!resources.stop.Requested()) form_->OfferBounds(std::move(lower), std::move(upper));
}

}  // namespace bracket
