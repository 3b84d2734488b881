#include "lib/solve/sum/bounder.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <utility>

#include "lib/buckets/tree_beliefs.h"

#include "lib/search/sum_walk_bounds.h"
#include "lib/simplify/reindex.h"
#include "lib/solve/sum/mode.h"

namespace bracket {
namespace {

constexpr double kSetupSecondsPerFactor = 2e-6;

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
  // The mode helps while there is no assignment, or the bounds are further apart than the count of
  // assignments.
  const bool lost = assignment_.empty() || form_->upper() - form_->lower() > LogAssignments() / 2;
  const double mode =
      mode_proved_ || !tree_ || searched_share_ > 1e-3 ? 0 : seconds * (lost ? 0.3 : 0.04);
  const double rest = propagation + local + mean_field + sampling + mode;
  // On a large model, even setting a method up takes time that must be there.
  const double setup = kSetupSecondsPerFactor * static_cast<double>(form_->graph().factors.size());
  const auto going = [&] {
    return !job_.resources.stop.Reached() && job_.resources.stop.SecondsLeft() > setup / 2;
  };
  if (going()) BuildTables(order, 0.45 * (seconds - rest));
  // A wider search takes longer than in proportion, and one that is cut off gives nothing.
  if (going()) Search(0.9 * std::max(round.SecondsLeft() - rest, seconds / 4));
  OfferBestEstimate();
  if (going() && mode > 8 * setup) BoundByMode(mode);
  if (going()) BoundLocally(local);
  if (going()) Propagate(propagation);
  if (going() &&
      (mean_field > 4 * setup || (mean_field_gain_ == 1 && !searching && seconds > 4 * setup)))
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
  mode_proved_ = false;
  local_widths_.clear();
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

void Bounder::ConsiderAssignment(Assignment assignment) {
  const double weight = form_->graph().LogWeight(assignment);
  if (!(weight > assignment_weight_)) return;
  assignment_weight_ = weight;
  assignment_ = std::move(assignment);
  form_->OfferLower(weight);
  // Mean field starts afresh from an assignment that is better than its own result.
  if (weight > mean_field_.log_lower) mean_field_gain_ = 1;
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
  if (!result->assignment.empty()) ConsiderAssignment(Unnumber(result->assignment, order_));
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

double Bounder::LogAssignments() const {
  double sum = 0;
  for (const int states : form_->graph().domains) sum += std::log(states);
  return sum;
}

void Bounder::BoundByMode(double seconds) {
  job_.board.SetMethod("search for the mode");
  const Stop round(job_.resources.stop, seconds);
  Mode mode = FindMode(form_->graph(), random_.Next(), job_.resources.Until(round));
  mode_proved_ = mode.proved;
  form_->OfferUpper(mode.log_upper + LogAssignments());
  if (!mode.assignment.empty()) ConsiderAssignment(std::move(mode.assignment));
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
