// Sums over the assignments of a cost network that beat its bound, in up to three ways: the whole
// sum less what the bound could exclude, a list of the best assignments, and a graph that tracks
// the total.

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "lib/kernel/log_add.h"
#include "lib/model/cost_scale.h"
#include "lib/model/tracked_totals.h"
#include "lib/solve/restate/restate.h"
#include "lib/solve/sub_solve.h"

namespace bracket {
namespace {

// Below that of any algorithm that sees the bound.
constexpr double kUnboundedRank = -1;

class BoundedSum {
 public:
  explicit BoundedSum(const Job& job)
      : job_(job), board_(job.board), users_(job.model.definition()) {
    std::vector<int> summed = users_.domains;
    for (const Observation& seen : job.query.evidence) summed[seen.variable] = 1;
    if (job.query.task == Task::kMmap) {
      for (const int variable : job.query.variables) summed[variable] = 1;
    }
    log_spread_ = LogLargestWeight(job.query.likelihoods);
    for (const int size : summed) log_spread_ += std::log(size);
    log_excluded_ = log_spread_ + job.model.cost_scale()->LogCutoff();
    // Subtracting it must not turn the rounding of a sum that is all excluded into a lower bound.
    log_excluded_ += 4 * Board::Tolerance(log_excluded_);
  }

  absl::StatusOr<StopReason> Run() {
    const Stop& stop = job_.resources.stop;
    const bool named = job_.query.settings.algorithm != Algorithm::kAuto;
    absl::StatusOr<StopReason> reason = SumWithoutBound(named ? kInfinity : stop.SecondsLeft() / 8);
    if (stop.Reached() || (named && !reason.ok())) return reason;
    const bool unfinished = !named && AsStopReason(reason) == StopReason::kTime;
    if (unfinished && board_.upper() > log_excluded_) reason = SumWithoutBound(kInfinity);
    if (!named && !stop.Reached()) SumTheBest(stop.SecondsLeft() / 2);
    if (stop.Reached()) return StopReason::kTime;

    constexpr double kMostEntries = 1 << 22;
    const auto room = static_cast<double>(job_.resources.memory->available());
    if (std::optional<FactorGraph> tracked =
            TrackTotals(users_, std::min(kMostEntries, room / 64))) {
      Query query = job_.query;
      query.settings.order.clear();  // it has no place for the totals
      return AsStopReason(RunRestated({job_.model, query, board_, job_.resources},
                                      Model{WithLikelihoods(*std::move(tracked), query)}));
    }
    return AsStopReason(unfinished ? SumWithoutBound(kInfinity) : reason);
  }

 private:
  // A lower bound on what is left of a sum of at least so much.
  double LessExcluded(double log_sum) const {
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
    board_.OfferUpper(whole.log_upper);
    if (job_.query.task == Task::kMmap)
      return board_.OfferChoice(whole.assignment, LessExcluded(whole.log_lower));
    board_.OfferLower(LessExcluded(whole.log_lower));
    board_.OfferEstimate(whole.log_estimate, kUnboundedRank);
    if (std::optional<SamplingInterval> interval = whole.sampling) {
      interval->log_lower = LessExcluded(interval->log_lower);
      board_.SetSamplingInterval(*interval);
    }
    if (!whole.marginals.variables.empty())
      RelayMarginals(whole.marginals, std::exp(log_excluded_ - whole.log_lower));
  }

  // At most `share` of the whole sum is excluded.
  void RelayMarginals(const Marginals& whole, double share) {
    PerState estimates(users_.domains.size()), lower = estimates, upper = estimates;
    size_t at = 0;
    for (const int variable : whole.variables) {
      for (int state = 0; state < users_.domains[variable]; ++state, ++at) {
        estimates[variable].push_back(whole.estimate[at]);
        lower[variable].push_back((whole.lower[at] - share) / (1 - share));
        upper[variable].push_back(whole.upper[at] / (1 - share));
      }
    }
    board_.OfferMarginalEstimates(estimates, kUnboundedRank);
    if (share < 0.999) board_.OfferMarginalBounds(lower, upper);
  }

  // A bound that is close to the optimum leaves few assignments, or few that matter.
  void SumTheBest(double seconds) {
    const int64_t room = std::min(kMostListedStates, job_.resources.memory->available() / 64);
    const Query query{.evidence = job_.query.evidence,
                      .top = static_cast<int>(std::clamp<int64_t>(
                          room / (users_.variable_count() + 1), 1, kLargestTop))};
    const Answer best =
        SubSolve(job_, job_.model, query, seconds, {}, Objective(job_.model, query));
    const bool full = best.solutions.size() == *query.top;
    double log_unlisted = best.log_upper;
    if (best.outcome == Outcome::kSolved)
      log_unlisted = full ? best.solutions.back().log_value : kLogZero;
    // Of any one sum, conditional or not.
    const double log_rest = log_unlisted + log_spread_;
    if (job_.query.task == Task::kMmap) return OfferBestChoice(best.solutions, log_rest);

    std::vector<double> shares;
    shares.reserve(best.solutions.size());
    for (const Solution& solution : best.solutions)
      shares.push_back(board_.objective().Of(solution.assignment).log_weight);
    const double log_listed = shares.empty() ? kLogZero : LogsToDistribution(shares);
    if (log_listed > kLogZero && job_.query.task == Task::kMar)
      OfferListedMarginals(best.solutions, shares, std::exp(-LogAdd(0, log_rest - log_listed)));
    board_.OfferLower(log_listed);
    board_.OfferUpper(LogAdd(log_listed, log_rest));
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

  void OfferBestChoice(const std::vector<Solution>& solutions, double log_rest) {
    absl::flat_hash_map<Assignment, double> sums;
    double most = kLogZero;
    for (const Solution& solution : solutions) {
      Assignment choice;
      for (const int variable : job_.query.variables)
        choice.push_back(solution.assignment[variable]);
      double& sum = sums.try_emplace(choice, kLogZero).first->second;
      sum = LogAdd(sum, board_.objective().Of(solution.assignment).log_weight);
      most = std::max(most, sum);
      board_.OfferChoice(choice, sum);
    }
    board_.OfferUpper(LogAdd(most, log_rest));
  }

  const Job& job_;
  Board& board_;
  const Model& users_;
  double log_spread_;    // the terms of one sum, times the largest likelihood
  double log_excluded_;  // the most that the bound takes from one sum
};

}  // namespace

absl::StatusOr<StopReason> RunBoundedSum(const Job& job) { return BoundedSum(job).Run(); }

}  // namespace bracket
