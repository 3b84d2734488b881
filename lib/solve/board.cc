#include "lib/solve/board.h"

#include <algorithm>
#include <cmath>

#include "lib/model/cost_scale.h"

namespace bracket {
namespace {

constexpr double kExactWidth = 1e-9;  // of a marginal's interval

double EstimateWithin(std::optional<double> guess, double lower, double upper) {
  if (!guess) {
    guess = std::isfinite(lower) && std::isfinite(upper) ? (lower + upper) / 2
            : std::isfinite(upper)                       ? upper
            : std::isfinite(lower)                       ? lower
                                                         : 0;
  }
  return std::min(std::max(*guess, lower), upper);
}

}  // namespace

Board::Board(const Objective& objective, const Query& query, std::function<void(Answer&)> translate)
    : objective_(objective), query_(query), translate_(std::move(translate)) {
  if (query.task == Task::kMar) marginals_.emplace(objective.graph(), query);
  if (query.top) ranking_.emplace(*query.top);
}

void Board::Open(Stop& stop, std::function<void()> on_change) {
  const std::lock_guard lock(mutex_);
  stop_ = &stop;
  on_change_ = std::move(on_change);
  brief_.outcome = Outcome::kRunning;
  brief_.stop_reason = StopReason::kNone;
  StopIfOver();
}

double Board::Tolerance(double value) {
  return 4e-10 * (std::isfinite(value) ? std::max(1.0, std::abs(value)) : 1);
}

bool Board::Solved() const {
  if (ranking_ && ranking_->LogLast() < Unlisted() - objective_.Slack(Unlisted())) return false;
  return upper_ - lower_ <= objective_.Slack(lower_) &&
         (!marginals_ || marginals_->widest_interval() <= kExactWidth);
}

double Board::Gap() const { return ranking_ ? Unlisted() - ranking_->LogLast() : upper_ - lower_; }

bool Board::WithinGap() const {
  const Limits& limits = query_.limits;
  // Marginals exist only once the evidence is known to be possible.
  const bool narrow = limits.width > 0 && marginals_ && lower_ != kLogZero &&
                      marginals_->widest_interval() <= limits.width;
  return narrow || (limits.gap > 0 && Gap() <= limits.gap);
}

bool Board::WithinNoise() const {
  const CostScale* steps = objective_.steps();
  if (steps == nullptr || steps->Resolves(Unlisted())) return false;
  return (ranking_ ? Gap() : upper_ - unbounded_) <= 3 * steps->Noise(Unlisted());
}

void Board::StopIfOver() const {
  if (stop_ != nullptr && (upper_ == kLogZero || Solved() || WithinGap() || WithinNoise()))
    stop_->Request();
}

template <typename Change>
void Board::Update(Change change) {
  {
    const std::lock_guard lock(mutex_);
    if (!change()) return;
    StopIfOver();
  }
  if (on_change_) on_change_();
}

void Board::OfferUpper(double log_upper) {
  if (!(log_upper < upper_)) return;
  Update([&] {
    // A method that has offered its best claims that nothing is better, even if the bound refused
    // it.
    log_upper = objective_.Proved(std::max(log_upper, unbounded_));
    // Rounding can leave a tight bound just under the lower one. A larger miss stays visible.
    if (log_upper < lower_ && log_upper >= lower_ - 2 * Tolerance(lower_)) log_upper = lower_;
    if (!(log_upper < upper_)) return false;
    upper_ = log_upper;
    return true;
  });
}

void Board::RaiseLower(double log_lower) {
  const bool rounded_past = log_lower > upper_ && log_lower <= upper_ + 2 * Tolerance(upper_);
  lower_ = rounded_past ? upper() : log_lower;
}

void Board::OfferLower(double log_lower) {
  Update([&] {
    if (!(log_lower > lower_)) return false;
    RaiseLower(log_lower);
    return true;
  });
}

double Board::OfferAssignment(std::span<const int> assignment) {
  for (const Observation& seen : query_.evidence) {
    if (assignment[seen.variable] != seen.state) return kLogZero;
  }
  assignment = assignment.first(objective_.graph().domains.size());
  const Objective::Score score = objective_.Of(assignment);
  const double weight = score.log_weight;
  Update([&] {
    const bool nearer = score.log_unbounded > unbounded_;
    if (nearer) unbounded_ = score.log_unbounded;
    const bool listed = ranking_ && ranking_->Offer(assignment, weight, score.cost);
    // Doubles tie totals that are over 2^53.
    const bool cheaper = weight == lower_ && score.cost < brief_.cost;
    if (!(weight > lower_) && !cheaper) return listed || nearer;
    RaiseLower(weight);
    if (query_.task != Task::kMpe) return true;
    assignment_.assign(assignment.begin(), assignment.end());
    brief_.cost = score.cost;
    return true;
  });
  return weight;
}

void Board::OfferChoice(const Assignment& choice, double lower) {
  Update([&] {
    if (!(lower > lower_)) return false;
    RaiseLower(lower);
    assignment_ = choice;
    return true;
  });
}

void Board::OfferUnlisted(double log_upper) {
  Update([&] {
    log_upper = objective_.Proved(log_upper);
    if (!(log_upper < unlisted_)) return false;
    unlisted_ = log_upper;
    upper_ = std::min(upper(), std::max(log_upper, lower()));
    return true;
  });
}

double Board::LogLastListed() const {
  const std::lock_guard lock(mutex_);
  return ranking_ ? ranking_->LogLast() : lower();
}

void Board::OfferEstimate(double log_estimate, double rank) {
  Update([&] {
    if (!std::isfinite(log_estimate) || rank < estimate_rank_) return false;
    estimate_rank_ = rank;
    brief_.log_estimate = log_estimate;
    return true;
  });
}

void Board::OfferMarginalEstimates(const PerState& estimates, double rank) {
  Update([&] {
    if (marginals_) marginals_->OfferEstimates(estimates, rank);
    return marginals_.has_value();
  });
}

void Board::OfferMarginalBounds(const PerState& lower, const PerState& upper) {
  Update([&] {
    if (marginals_) marginals_->OfferBounds(lower, upper);
    return marginals_.has_value();
  });
}

void Board::SetMethod(std::string method) {
  const std::lock_guard lock(mutex_);
  brief_.method = std::move(method);
}

void Board::SetWidthUsed(int width) {
  const std::lock_guard lock(mutex_);
  brief_.width_used = width;
}

void Board::SetConverged(bool converged) {
  const std::lock_guard lock(mutex_);
  brief_.converged = converged;
}

void Board::SetSamplingInterval(const SamplingInterval& interval) {
  Update([&] {
    brief_.sampling = interval;
    return true;
  });
}

Answer Board::Read(bool detail) const {
  const std::lock_guard lock(mutex_);
  Answer answer = brief_;
  if (answer.outcome == Outcome::kRunning) answer.elapsed_seconds = elapsed_seconds();
  const bool utility = query_.task == Task::kMeu;
  (utility ? answer.utility_lower : answer.log_lower) = lower_;
  (utility ? answer.utility_upper : answer.log_upper) = upper_;
  answer.nodes = nodes_;
  if (query_.task == Task::kPr || query_.task == Task::kMar) {
    answer.log_estimate = EstimateWithin(
        estimate_rank_ ? std::optional(brief_.log_estimate) : std::nullopt, lower_, upper_);
  }
  if (detail) answer.assignment = assignment_;
  if (ranking_)
    answer.proved_ranks = ranking_->CountFrom(Unlisted() - objective_.Slack(Unlisted()));
  if (detail && ranking_) answer.solutions = ranking_->solutions();
  if (detail && marginals_ && upper_ != kLogZero) answer.marginals = marginals_->Read();
  if (const CostScale* steps = objective_.steps(); steps != nullptr && std::isfinite(upper()))
    answer.cost_bound = upper_ <= lower_ ? answer.cost : steps->LeastTotalUnder(upper_);
  if (translate_) translate_(answer);
  return answer;
}

Answer Board::Close(StopReason reason) {
  {
    const std::lock_guard lock(mutex_);
    stop_ = nullptr;
    brief_.elapsed_seconds = elapsed_seconds();
    if (upper_ == kLogZero) {
      brief_.outcome = Outcome::kImpossible;
    } else if (Solved()) {
      brief_.outcome = Outcome::kSolved;
      upper_ = std::min(upper(), lower());
    } else {
      brief_.outcome = Outcome::kStopped;
      brief_.stop_reason = WithinGap()     ? StopReason::kGap
                           : WithinNoise() ? StopReason::kFinished
                                           : reason;
    }
  }
  return Read(true);
}

}  // namespace bracket
