// Sums over the assignments of a cost network that beat its bound, in up to three ways: the whole
// sum less what the bound could exclude, a list of the best assignments, and a graph that tracks
// the total.

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/numeric/int128.h"
#include "lib/kernel/log_sum.h"
#include "lib/model/cost_scale.h"
#include "lib/model/tracked_totals.h"
#include "lib/solve/restate/restate.h"
#include "lib/solve/sub_solve.h"

namespace bracket {
namespace {

// Below that of any algorithm that sees the bound.
constexpr double kUnboundedRank = -1;

class CostSum {
 public:
  explicit CostSum(const Job& job)
      : job_(job),
        board_(job.board),
        users_(job.model.definition()),
        scale_(*job.model.cost_scale()) {
    std::vector<int> summed = users_.domains;
    for (const Observation& seen : job.query.evidence) summed[seen.variable] = 1;
    if (job.query.task == Task::kMmap) {
      for (const int variable : job.query.variables) summed[variable] = 1;
    }
    log_spread_ = LogLargestWeight(job.query.likelihoods);
    for (const int size : summed) log_spread_ += std::log(size);
    if (!scale_.binds()) return;
    log_excluded_ = log_spread_ + scale_.LogCutoff();
    // Subtracting it must not turn the rounding of a sum that is all excluded into a lower bound.
    log_excluded_ += 4 * Board::Tolerance(log_excluded_);
  }

  absl::StatusOr<StopReason> Run() {
    const Stop& stop = job_.resources.stop;
    const bool named = job_.query.settings.algorithm != Algorithm::kAuto;
    absl::StatusOr<StopReason> reason =
        SumWithoutBound(named || !scale_.binds() ? kInfinity : stop.SecondsLeft() / 8);
    if (stop.Reached() || (named && !reason.ok())) return reason;
    const bool unfinished = !named && AsStopReason(reason) == StopReason::kTime;
    if (unfinished && board_.upper() > log_excluded_) reason = SumWithoutBound(kInfinity);
    const Stop listing(stop, named ? 0 : stop.SecondsLeft() / 2);
    for (const int count : {100, 1000, kLargestTop}) {
      if (!listing.Reached()) SumTheBest(count, listing.SecondsLeft());
    }
    if (stop.Reached()) return StopReason::kTime;
    // Tracking would report with no allowance for rounding.
    const bool trackable =
        scale_.binds() && Rounding(board_.upper(), job_.query.task == Task::kMar) == 0;

    constexpr double kMostEntries = 1 << 22;
    const auto room = static_cast<double>(job_.resources.memory->available());
    if (std::optional<FactorGraph> tracked =
            trackable ? TrackTotals(users_, std::min(kMostEntries, room / 64)) : std::nullopt) {
      Query query = job_.query;
      query.settings.order.clear();  // it has no place for the totals
      return AsStopReason(RunRestated({job_.model, query, board_, job_.resources},
                                      Model{WithLikelihoods(*std::move(tracked), query)}));
    }
    return AsStopReason(unfinished ? SumWithoutBound(kInfinity) : reason);
  }

 private:
  // What large costs do to a sum of about this much, or to its marginals. Zero if that is within
  // the tolerance.
  double Rounding(double log_sum, bool marginals = false) const {
    const double rounding = 0x1p-49 * scale_.Magnitude(log_sum);
    return rounding > Board::Tolerance(marginals ? 0 : log_sum) ? rounding : 0;
  }

  // A lower bound on what is left of a sum of at least so much.
  double LessExcluded(double log_sum) const {
    log_sum -= Rounding(log_sum);
    return log_sum > log_excluded_ ? log_sum + std::log(-std::expm1(log_excluded_ - log_sum))
                                   : kLogZero;
  }

  absl::StatusOr<StopReason> SumWithoutBound(double seconds) {
    Query query = job_.query;
    query.limits.gap = query.limits.width = 0;
    // It scores assignments as the user does, which can only lower its bound.
    Board whole(board_.objective(), query);
    std::mutex mutex;
    int64_t nodes = 0;
    const auto relay = [&] {
      const std::lock_guard lock(mutex);
      const Answer now = whole.Read(/*detail=*/true);
      board_.AddNodes(now.nodes - std::exchange(nodes, now.nodes));
      Relay(now);
    };
    Stop stop(job_.resources.stop, seconds);
    whole.Open(stop, relay);
    absl::StatusOr<StopReason> reason =
        RunRestated({job_.model, query, whole, job_.resources.Until(stop)});
    if (absl::IsResourceExhausted(reason.status())) return reason;
    const bool finished = whole.Close(StopReason::kTime).outcome != Outcome::kStopped;
    relay();
    return finished ? StopReason::kFinished : stop.Reached() ? StopReason::kTime : reason;
  }

  void Relay(const Answer& whole) {
    if (!whole.method.empty()) board_.SetMethod(whole.method);
    if (whole.width_used) board_.SetWidthUsed(*whole.width_used);
    if (whole.converged) board_.SetConverged(*whole.converged);
    board_.OfferUpper(whole.log_upper + Rounding(whole.log_upper));
    if (job_.query.task == Task::kMmap)
      return board_.OfferChoice(whole.assignment, LessExcluded(whole.log_lower));
    board_.OfferLower(LessExcluded(whole.log_lower));
    board_.OfferEstimate(whole.log_estimate, kUnboundedRank);
    if (std::optional<SamplingInterval> interval = whole.sampling) {
      interval->log_lower = LessExcluded(interval->log_lower);
      board_.SetSamplingInterval(*interval);
    }
    if (whole.marginals.variables.empty()) return;
    RelayMarginals(whole.marginals,
                   std::exp(log_excluded_ - whole.log_lower + Rounding(whole.log_lower)),
                   Rounding(whole.log_lower, /*marginals=*/true));
  }

  // At most `share` of the whole sum is excluded.
  void RelayMarginals(const Marginals& whole, double share, double rounding) {
    PerState estimates(users_.domains.size()), lower = estimates, upper = estimates;
    size_t at = 0;
    for (const int variable : whole.variables) {
      for (int state = 0; state < users_.domains[variable]; ++state, ++at) {
        estimates[variable].push_back(whole.estimate[at]);
        lower[variable].push_back((whole.lower[at] - rounding - share) / (1 - share));
        upper[variable].push_back((whole.upper[at] + rounding) / (1 - share));
      }
    }
    board_.OfferMarginalEstimates(estimates, kUnboundedRank);
    if (share < 0.999) board_.OfferMarginalBounds(lower, upper);
  }

  // A bound that is close to the optimum leaves few assignments, or few that matter.
  void SumTheBest(int count, double seconds) {
    const int64_t room = std::min(kMostListedStates, job_.resources.memory->available() / 64);
    const Query query{.evidence = job_.query.evidence,
                      .top = static_cast<int>(
                          std::clamp<int64_t>(room / (users_.variable_count() + 1), 1, count))};
    const Answer best =
        SubSolve(job_, job_.model, query, seconds, {}, Objective(job_.model, query));
    if (best.solutions.empty()) return board_.OfferUpper(best.log_upper + log_spread_);
    // Weights are taken relative to the best, in whole numbers, so that large costs round nothing.
    const int64_t least = *best.solutions[0].cost;
    const auto relative = [&](int64_t cost) {
      return static_cast<double>(absl::int128(cost) - least) * users_.costs->LogWeight(1);
    };
    // The most that the others add to any one sum, conditional or not.
    double log_rest = best.cost_bound ? relative(*best.cost_bound) + log_spread_ : kInfinity;
    if (best.outcome == Outcome::kSolved) {
      const bool full = best.solutions.size() == *query.top;
      log_rest = full ? relative(*best.solutions.back().cost) + log_spread_ : kLogZero;
    }
    std::vector<double> weights;
    weights.reserve(best.solutions.size());
    for (const Solution& solution : best.solutions)
      weights.push_back(relative(*solution.cost) +
                        LogLikelihood(job_.query.likelihoods, solution.assignment));
    const double log_best = users_.costs->LogWeight(least);
    if (job_.query.task == Task::kMmap)
      return OfferBestChoice(best.solutions, weights, log_rest, log_best);

    const double log_listed = LogsToDistribution(weights);
    // A likelihood may leave only assignments whose relative weights are rounded too.
    if (log_listed > kLogZero && job_.query.task == Task::kMar && std::abs(log_listed) < 1e5)
      OfferListedMarginals(best.solutions, weights, std::exp(-LogAdd(0, log_rest - log_listed)));
    board_.OfferLower(log_best + log_listed);
    board_.OfferUpper(log_best + LogAdd(log_listed, log_rest));
  }

  // The `shares` are of the list's sum, which is at least `listed` of the whole.
  void OfferListedMarginals(const std::vector<Solution>& solutions,
                            const std::vector<double>& shares, double listed) {
    PerState estimates;
    for (const int size : users_.domains) estimates.emplace_back(size);
    for (size_t i = 0; i < solutions.size(); ++i) {
      for (size_t variable = 0; variable < estimates.size(); ++variable)
        estimates[variable][solutions[i].assignment[variable]] += shares[i];
    }
    PerState lower = estimates, upper = estimates;
    for (size_t variable = 0; variable < estimates.size(); ++variable) {
      for (double& value : lower[variable]) value *= listed;
      for (double& value : upper[variable]) value = value * listed + (1 - listed);
    }
    if (listed > 0.5) board_.OfferMarginalEstimates(estimates, kUnboundedRank);
    board_.OfferMarginalBounds(lower, upper);
  }

  // The `weights` and the rest are relative to `log_best`.
  void OfferBestChoice(const std::vector<Solution>& solutions, const std::vector<double>& weights,
                       double log_rest, double log_best) {
    absl::flat_hash_map<Assignment, double> sums;
    double most = kLogZero;
    for (size_t i = 0; i < solutions.size(); ++i) {
      Assignment choice;
      for (const int variable : job_.query.variables)
        choice.push_back(solutions[i].assignment[variable]);
      double& sum = sums.try_emplace(choice, kLogZero).first->second;
      sum = LogAdd(sum, weights[i]);
      most = std::max(most, sum);
      board_.OfferChoice(choice, log_best + sum);
    }
    board_.OfferUpper(log_best + LogAdd(most, log_rest));
  }

  const Job& job_;
  Board& board_;
  const Model& users_;
  const CostScale& scale_;
  double log_spread_;               // the terms of one sum, times the largest likelihood
  double log_excluded_ = kLogZero;  // the most that the bound takes from one sum
};

}  // namespace

absl::StatusOr<StopReason> RunCostSum(const Job& job) { return CostSum(job).Run(); }

}  // namespace bracket
