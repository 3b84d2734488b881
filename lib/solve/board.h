#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "lib/model/factor_graph.h"
#include "lib/runtime/stop.h"
#include "lib/solve/answer.h"
#include "lib/solve/marginal_board.h"
#include "lib/solve/objective.h"
#include "lib/solve/query.h"
#include "lib/solve/ranking.h"

namespace bracket {

// The one owner of a query's best bounds. Algorithms report to it from any thread, in the original
// model's terms. It alone keeps bounds monotone, scores assignments and decides when the query is
// over. For meu its bounds are utilities.
class Board {
 public:
  // The query must outlive the board. Every answer passes through `translate`, if there is one.
  Board(const Objective& objective, const Query& query,
        std::function<void(Answer&)> translate = nullptr);

  // From now on `stop` is requested once the query is solved, impossible or within its gap. A
  // closed board may be opened again, and keeps its bounds.
  void Open(Stop& stop, std::function<void()> on_change);
  // The last answer. `reason` is why work ended, if the bounds do not say.
  Answer Close(StopReason reason);
  Answer Read(bool detail) const;

  const Objective& objective() const { return objective_; }
  double lower() const { return lower_; }
  double upper() const { return upper_; }
  double elapsed_seconds() const { return SecondsSince(start_); }
  // Bounds this close count as met. It is well inside the promised 1e-9 * max(1, |value|).
  static double Tolerance(double value);

  // An upper bound of zero weight means that the evidence is impossible.
  void OfferUpper(double log_upper);
  // For sums. The lower bound of an MPE is always the weight of an assignment.
  void OfferLower(double log_lower);
  // Scores an assignment of every variable, which bounds a sum from below too. Returns its weight.
  // The states of helper variables at its end are ignored.
  double OfferAssignment(std::span<const int> assignment);
  // For mmap and meu: states of the chosen variables, and a lower bound on what they are worth.
  void OfferChoice(const Assignment& choice, double lower);
  // For the K best: a bound on every assignment that has not been offered.
  void OfferUnlisted(double log_upper);
  // The weight of the K-th best so far, or zero weight while there are fewer.
  double LogLastListed() const;
  // A guess at log Z, or at marginals, which replaces those of no higher `rank`.
  void OfferEstimate(double log_estimate, double rank);
  void OfferMarginalEstimates(const PerState& estimates, double rank);
  // Guaranteed. Exact marginals are equal bounds.
  void OfferMarginalBounds(const PerState& lower, const PerState& upper);

  void AddNodes(int64_t nodes) { nodes_ += nodes; }
  void SetMethod(std::string method);
  void SetWidthUsed(int width);
  void SetConverged(bool converged);
  void SetSamplingInterval(const SamplingInterval& interval);

 private:
  // Applies `change` under the lock. If it returns true, checks for the end and tells the listener.
  template <typename Change>
  void Update(Change change);
  void RaiseLower(double log_lower);
  double Unlisted() const { return std::min(unlisted_, upper()); }
  bool Solved() const;
  double Gap() const;
  bool WithinGap() const;
  // Whether a cost network's gap is as small as doubles can make it, and that is no proof.
  bool WithinNoise() const;
  void StopIfOver() const;

  const Objective objective_;
  const Query& query_;
  const std::function<void(Answer&)> translate_;
  const Clock::time_point start_ = Clock::now();
  Stop* stop_ = nullptr;
  std::function<void()> on_change_;
  std::atomic<double> lower_ = kLogZero;
  std::atomic<double> upper_ = kInfinity;
  std::atomic<int64_t> nodes_ = 0;

  mutable std::mutex mutex_;
  Answer brief_;  // all but the bounds, the nodes, the assignment and the marginals
  Assignment assignment_;
  std::optional<double> estimate_rank_;
  std::optional<MarginalBoard> marginals_;
  std::optional<Ranking> ranking_;
  double unlisted_ = kInfinity;
  double unbounded_ = kLogZero;  // the largest Score::log_unbounded
};

}  // namespace bracket
