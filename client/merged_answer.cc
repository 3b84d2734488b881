#include "client/merged_answer.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace bracket::remote {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

// Rounding may leave two true intervals just apart, and then the one already shown prevails.
std::pair<double, double> Intersect(double lower, double upper, double shown_lower,
                                    double shown_upper) {
  lower = std::clamp(lower, shown_lower, shown_upper);
  return {lower, std::clamp(upper, lower, shown_upper)};
}

// Whether the assignment of `a`, or its list of the best, beats that of `b`.
bool Beats(const v1::Update& a, const v1::Update& b) {
  if (a.assignment().empty() || b.assignment().empty()) return !a.assignment().empty();
  if (a.task() == v1::TASK_MEU) return a.utility_lower() > b.utility_lower();
  if (a.solutions().empty()) return a.log_lower() > b.log_lower();
  return std::lexicographical_compare(
      b.solutions().begin(), b.solutions().end(), a.solutions().begin(), a.solutions().end(),
      [](const v1::Solution& x, const v1::Solution& y) { return x.log_value() < y.log_value(); });
}

// Moves the estimates into their intervals, and spreads what their sum then lacks over the room
// that each has left.
void FitEstimates(v1::Marginal& marginal) {
  auto& estimates = *marginal.mutable_estimate();
  double lack = 0;
  for (int i = 0; i < estimates.size(); ++i) {
    const double inside = std::clamp(estimates[i], marginal.lower(i), marginal.upper(i));
    lack += std::exchange(estimates[i], inside) - inside;
  }
  const auto& ends = lack > 0 ? marginal.upper() : marginal.lower();
  double room = 0;
  for (int i = 0; i < estimates.size(); ++i) room += ends[i] - estimates[i];
  if (room == 0) return;
  for (int i = 0; i < estimates.size(); ++i) {
    estimates[i] = std::clamp(estimates[i] + lack / room * (ends[i] - estimates[i]),
                              marginal.lower(i), marginal.upper(i));
  }
}

void MergeMarginal(const v1::Marginal& shown, v1::Marginal& marginal) {
  for (int i = 0; i < marginal.lower_size(); ++i) {
    const auto [lower, upper] =
        Intersect(marginal.lower(i), marginal.upper(i), shown.lower(i), shown.upper(i));
    marginal.set_lower(i, lower);
    marginal.set_upper(i, upper);
  }
  FitEstimates(marginal);
}

}  // namespace

MergedAnswer::MergedAnswer() {
  known_.set_log_lower(-kUnbounded);
  known_.set_log_upper(kUnbounded);
  known_.set_utility_lower(-kUnbounded);
  known_.set_utility_upper(kUnbounded);
}

bool MergedAnswer::Accepts(const v1::Update& update) const {
  return !started() || update.model_digest() == known_.model_digest();
}

void MergedAnswer::Restart(double seconds) {
  seconds_before_ = std::max(seconds, known_.elapsed_seconds());
  nodes_before_ = known_.nodes();
}

void MergedAnswer::Merge(v1::Update& update) {
  update.set_elapsed_seconds(seconds_before_ + update.elapsed_seconds());
  update.set_nodes(nodes_before_ + update.nodes());
  if (update.outcome() == v1::OUTCOME_IMPOSSIBLE) return;
  if (update.task() != v1::TASK_PR && update.task() != v1::TASK_MAR) MergeAssignment(update);
  MergeBounds(update);
  if (update.marginals().empty() && update.outcome() != v1::OUTCOME_RUNNING) {
    *update.mutable_marginals() = known_.marginals();
  }
  for (int i = 0; i < std::min(update.marginals_size(), known_.marginals_size()); ++i) {
    MergeMarginal(known_.marginals(i), *update.mutable_marginals(i));
  }

  v1::Update earlier = std::exchange(known_, update);
  if (update.marginals().empty()) known_.mutable_marginals()->Swap(earlier.mutable_marginals());
  if (update.assignment().empty()) {
    known_.mutable_assignment()->Swap(earlier.mutable_assignment());
    known_.mutable_choices()->Swap(earlier.mutable_choices());
    known_.mutable_solutions()->Swap(earlier.mutable_solutions());
  }
}

v1::Update MergedAnswer::Stopped() const {
  v1::Update last = known_;
  last.set_outcome(v1::OUTCOME_STOPPED);
  last.set_stop_reason(v1::STOP_REASON_CANCELLED);
  return last;
}

void MergedAnswer::MergeAssignment(v1::Update& update) const {
  const bool brief = update.outcome() == v1::OUTCOME_RUNNING && update.assignment().empty();
  if (!brief && (update.outcome() == v1::OUTCOME_SOLVED || !Beats(known_, update))) return;
  update.set_log_lower(known_.log_lower());
  if (update.has_utility_lower()) update.set_utility_lower(known_.utility_lower());
  if (update.has_proved_rank_count()) update.set_proved_rank_count(known_.proved_rank_count());
  update.clear_cost();
  if (known_.has_cost()) update.set_cost(known_.cost());
  if (brief) return;
  *update.mutable_assignment() = known_.assignment();
  *update.mutable_choices() = known_.choices();
  *update.mutable_solutions() = known_.solutions();
}

void MergedAnswer::MergeBounds(v1::Update& update) const {
  // The cost's bound is the log's in other units.
  if (known_.has_cost_bound() && update.outcome() != v1::OUTCOME_SOLVED &&
      known_.log_upper() <= update.log_upper()) {
    update.set_cost_bound(known_.cost_bound());
  }
  const auto [lower, upper] =
      Intersect(update.log_lower(), update.log_upper(), known_.log_lower(), known_.log_upper());
  update.set_log_lower(lower);
  update.set_log_upper(upper);
  if (update.has_log_estimate()) {
    update.set_log_estimate(std::clamp(update.log_estimate(), lower, upper));
  }
  if (update.has_utility_lower()) {
    const auto [least, most] = Intersect(update.utility_lower(), update.utility_upper(),
                                         known_.utility_lower(), known_.utility_upper());
    update.set_utility_lower(least);
    update.set_utility_upper(most);
  }
}

}  // namespace bracket::remote
