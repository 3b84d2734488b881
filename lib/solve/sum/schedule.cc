// The schedule of `auto` for Z and marginals.

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/buckets/first_bounds.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/shared_heuristic.h"
#include "lib/solve/sum/bounder.h"
#include "lib/solve/sum/exact.h"
#include "lib/solve/sum/smaller_sums.h"
#include "lib/solve/wanted.h"

namespace bracket {
namespace {

// An exact sum this quick is not worth bounding first.
constexpr double kMomentSeconds = 0.1;
constexpr double kFirstRoundSeconds = 4e-3;
constexpr double kRoundGrowth = 2.5;
// Of the time left, what a forecast may be for its run to be worth the risk.
constexpr double kSafeShare = 0.8;

void OfferFirstBounds(const Job& job) {
  const FirstBounds first =
      BoundInOnePass(job.model.graph(), job.query.evidence, job.resources.stop);
  job.board.OfferUpper(first.log_upper);
  if (!first.assignment.empty()) job.board.OfferAssignment(first.assignment);
}

void OfferCompiledBounds(const Job& job) {
  constexpr double kMostWork = 1e6;
  const std::shared_ptr<const Heuristic> heuristic = UseSharedHeuristic(job);
  if (!heuristic) return;
  std::shared_ptr<const MiniBucketTree> tree = heuristic->tree;
  if (!job.query.evidence.empty()) {
    const Evidence evidence = RenumberEvidence(*heuristic, job.query.evidence);
    if (tree->WorkToObserve(evidence) > kMostWork) return;
    auto observed = MiniBucketTree::Observe(tree, evidence, job.resources);
    if (!observed.ok()) return;
    tree = std::move(*observed);
    job.board.OfferUpper(tree->LogBound());
  }
  if (tree->plan().exact) job.board.OfferLower(tree->LogBound());
}

class Schedule {
 public:
  explicit Schedule(const Job& job)
      : job_(job),
        stop_(job.resources.stop),
        wanted_(WantedVariables(job.query, job.model.graph().variable_count())) {}

  StopReason Run() {
    const Clock::time_point start = Clock::now();
    job_.board.SetMethod("simplifying");
    exact_ = ExactSum::Formulate(job_, wanted_);
    if (!exact_) return StopReason::kMemory;
    // On a large model, even the first round of bounds takes several times this.
    const double setup = SecondsSince(start);
    const double moment = std::max(kMomentSeconds, 5 * setup);
    if (exact_->RunIfWithin(moment, exact_->Forecast() < 100 * moment ? kMomentSeconds / 4 : 0))
      return StopReason::kFinished;

    bounder_.emplace(job_, exact_->form());
    for (double seconds = std::max(kFirstRoundSeconds, setup); !stop_.Reached();) {
      // The last round takes all that is left, rather than be cut off.
      const double left = 0.97 * stop_.SecondsLeft();
      if (seconds * (1 + kRoundGrowth) > left) seconds = std::max(left, kFirstRoundSeconds);
      const Clock::time_point begin = Clock::now();
      if (Round(seconds)) return StopReason::kFinished;
      InvestInSharedHeuristic(job_);
      seconds = kRoundGrowth * std::max(seconds, std::min(SecondsSince(begin), 2 * seconds));
    }
    return StopReason::kTime;
  }

 private:
  // Returns whether the exact answer is in.
  bool Round(double seconds) {
    // An exact sum that can end in time gets most of the effort, and runs once its plan has had its
    // due. One that is out of reach gets little, unless its plan is still improving.
    const double left = kSafeShare * stop_.SecondsLeft();
    const double before = exact_->Forecast();
    const double planning = before < left ? 0.7 : before < 100 * left && improving_ ? 0.3 : 0.04;
    const double aside = aside_ && aside_->useful() ? (planning > 0.5 ? 0.1 : 0.6) : 0;
    bounder_->Round(exact_->order().variables, seconds * (1 - planning) * (1 - aside));
    // Formulating again costs about a first round, so these wait until that is a small part.
    const bool settled = ++rounds_ >= 2 && stop_.SecondsLeft() > seconds;
    if (settled && !stop_.Reached()) NeglectRareStates();
    if (stop_.Reached()) return false;

    exact_->PlanWhileItPays(seconds * planning);
    const double forecast = exact_->Forecast();
    const double room = kSafeShare * stop_.SecondsLeft();
    improving_ = forecast < 0.8 * before || forecast < room;
    const bool last_chance = forecast > 0.9 * room - kRoundGrowth * seconds;
    if (forecast < room && (forecast < 3 * job_.board.elapsed_seconds() || last_chance)) {
      bounder_->ReleaseTables();
      if (exact_->RunIfWithin(forecast, 0)) return true;
    }
    if (!aside_ && settled && !stop_.Reached() && forecast > 10 * job_.board.elapsed_seconds()) {
      aside_.emplace(job_, wanted_, *exact_);
    }
    if (aside_ && !stop_.Reached()) aside_->Round(seconds * std::max(aside, 0.1));
    return false;
  }

  // The board's tolerance grows with |log Z|. Once that is known, rarer states may be neglected.
  void NeglectRareStates() {
    constexpr double kExpectedStates = 16;
    const double lower = job_.board.lower(), upper = job_.board.upper();
    if (!wanted_.empty() || lower == kLogZero || std::exchange(has_neglected_, true)) return;
    const double allowed = Board::Tolerance(std::clamp(0.0, lower, std::max(lower, upper))) / 4;
    double negligible = std::log(kExpectedStates / allowed);
    for (int attempt = 0; attempt < 2; ++attempt) {
      std::unique_ptr<ExactSum> smaller = ExactSum::Formulate(job_, {}, {.negligible = negligible});
      if (!smaller || smaller->form()->graph().Entries() >= exact_->form()->graph().Entries())
        return;
      if (smaller->form()->slack() <= allowed) {
        if (smaller->order().log2_total_size > exact_->order().log2_total_size) return;
        exact_ = std::move(smaller);
        improving_ = true;
        bounder_->Switch(exact_->form());
        return;
      }
      negligible += std::log(1.01 * smaller->form()->slack() / allowed);
    }
  }

  const Job& job_;
  const Stop& stop_;
  const std::vector<int> wanted_;
  std::unique_ptr<ExactSum> exact_;
  int rounds_ = 0;
  bool improving_ = true;  // its plan
  bool has_neglected_ = false;
  std::optional<Bounder> bounder_;
  std::optional<SmallerSums> aside_;
};

}  // namespace

absl::StatusOr<StopReason> RunAutoSum(const Job& job) {
  OfferFirstBounds(job);
  if (!job.resources.stop.Reached()) OfferCompiledBounds(job);
  if (job.resources.stop.Reached()) return Stopped();
  // Set aside for what no table accounts for: orders, plans in the making, and heap that is free
  // but still resident.
  constexpr double kLooseBytesPerFactor = 300;
  const auto factors = static_cast<double>(job.model.graph().factors.size());
  const auto loose = Reservation::Make(
      job.resources.memory,
      static_cast<double>(job.resources.memory->available()) / 12 + kLooseBytesPerFactor * factors);
  if (!loose) return StopReason::kMemory;

  // Passes over a very large model cannot be cut short, nor can freeing it, so it ends early.
  constexpr double kEndingSecondsPerFactor = 4e-7;
  constexpr double kPromptSeconds = 0.03;
  const double ending = kEndingSecondsPerFactor * factors;
  const double left = job.resources.stop.SecondsLeft();
  const Stop early(job.resources.stop,
                   ending > kPromptSeconds ? std::max(left - ending, left / 2) : kInfinity);
  const StopReason reason =
      Schedule({job.model, job.query, job.board, job.resources.Until(early)}).Run();
  return early.Reached() ? StopReason::kTime : reason;
}

}  // namespace bracket
