// The schedule of `auto` for Z and marginals.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "lib/solve/algorithms.h"
#include "lib/solve/shared_heuristic.h"
#include "lib/solve/sum/bounder.h"
#include "lib/solve/sum/exact.h"

namespace bracket {
namespace {

// An exact sum this quick is not worth bounding first.
constexpr double kMomentSeconds = 0.1;
constexpr double kFirstRoundSeconds = 4e-3;
constexpr double kRoundGrowth = 2.5;
// The rows of a file with four digits miss 1 by up to this.
constexpr double kRoundedRows = 2e-4;

// Every factor at its largest, for every assignment.
void OfferFirstBounds(const Job& job) {
  const FactorGraph& graph = job.model.graph();
  long double upper = graph.log_constant;
  for (const Factor& factor : graph.factors) {
    upper += *std::max_element(factor.log_values.begin(), factor.log_values.end());
  }
  for (const int states : graph.domains) upper += std::log(states);
  for (const Observation& seen : job.query.evidence)
    upper -= std::log(graph.domains[seen.variable]);
  job.board.OfferUpper(static_cast<double>(upper));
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

std::vector<int> WantedVariables(const Job& job) {
  if (job.query.task != Task::kMar) return {};
  std::vector<int> wanted = job.query.variables;
  if (wanted.empty()) {
    wanted.resize(job.model.graph().domains.size());
    std::iota(wanted.begin(), wanted.end(), 0);
  }
  return wanted;
}

class Schedule {
 public:
  explicit Schedule(const Job& job)
      : job_(job),
        resources_(job.resources),
        stop_(job.resources.stop),
        wanted_(WantedVariables(job)) {}

  StopReason Run() {
    job_.board.SetMethod("simplifying");
    exact_ = Formulate(wanted_);
    if (!exact_) return StopReason::kMemory;
    job_.board.SetMethod("planning");
    exact_->PlanWhileItPays(kMomentSeconds / 4, resources_);
    if (exact_->Forecast() < kMomentSeconds && RunExact(*exact_)) return StopReason::kFinished;

    bounder_.emplace(job_, exact_->form());
    for (double seconds = kFirstRoundSeconds; !stop_.Reached(); seconds *= kRoundGrowth) {
      // The last round takes all that is left, rather than be cut off.
      const double left = 0.97 * stop_.SecondsLeft();
      const bool last = seconds * (1 + kRoundGrowth) > left;
      if (Round(last ? std::max(left, kFirstRoundSeconds) : seconds)) return StopReason::kFinished;
      InvestInSharedHeuristic(job_);
    }
    return StopReason::kTime;
  }

 private:
  // The cheaper of the model as written and with its noisy-OR gates rewritten.
  std::unique_ptr<ExactSum> Formulate(const std::vector<int>& wanted,
                                      const SumTolerances& tolerances = {}) const {
    constexpr double kNegligibleSeconds = 1e-3;
    const auto make = [&](bool reassociate) {
      return ExactSum::Make(Formulation::Make(job_, {wanted, reassociate, tolerances}),
                            job_.query.settings.seed, resources_);
    };
    std::unique_ptr<ExactSum> rewritten = make(true);
    if (rewritten && rewritten->Forecast() < kNegligibleSeconds) return rewritten;
    std::unique_ptr<ExactSum> written = make(false);
    if (!rewritten || !written) return rewritten ? std::move(rewritten) : std::move(written);
    return rewritten->order().log2_total_size < written->order().log2_total_size
               ? std::move(rewritten)
               : std::move(written);
  }

  bool RunExact(ExactSum& exact) {
    if (bounder_ && exact.Forecast() > kMomentSeconds) bounder_->ReleaseTables();
    job_.board.SetMethod("exact elimination");
    // A plan that does not fit is sliced further, and may still be worth running.
    const double forecast = exact.Forecast();
    while (!stop_.Reached() && exact.Forecast() <= std::max(2 * forecast, kMomentSeconds)) {
      if (exact.Run(resources_)) return true;
    }
    return false;
  }

  bool RunIfWithin(ExactSum& exact, double seconds) {
    exact.PlanWhileItPays(seconds / 2, resources_);
    return exact.Forecast() <= seconds && RunExact(exact);
  }

  // Returns whether the exact answer is in.
  bool Round(double seconds) {
    // An exact sum that can end in time gets most of the effort, and runs once its plan has had its
    // due; one that is far out of reach gets little.
    const double left = stop_.SecondsLeft();
    const double forecast = exact_->Forecast();
    const double planning = forecast < left ? 0.7 : forecast < 100 * left ? 0.3 : 0.05;
    bounder_->Round(exact_->order().variables, seconds * (1 - planning));
    if (!stop_.Reached()) NeglectRareStates();
    if (stop_.Reached()) return false;
    job_.board.SetMethod("planning");
    const Stop due(stop_, seconds * planning);
    exact_->PlanWhileItPays(due.SecondsLeft(), resources_);
    const double now = exact_->Forecast();
    const bool pressed = now > 0.7 * stop_.SecondsLeft() - kRoundGrowth * seconds;
    if (now < stop_.SecondsLeft() && (now < 3 * job_.board.elapsed_seconds() || pressed) &&
        RunExact(*exact_)) {
      return true;
    }
    if (now > stop_.SecondsLeft() / 4) SumSmallerForms(seconds);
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
      std::unique_ptr<ExactSum> smaller = Formulate({}, {.negligible = negligible});
      if (!smaller || smaller->form()->graph().Entries() >= exact_->form()->graph().Entries())
        return;
      if (smaller->form()->slack() <= allowed) {
        if (smaller->order().log2_total_size > exact_->order().log2_total_size) return;
        exact_ = std::move(smaller);
        bounder_->Switch(exact_->form());
        return;
      }
      negligible += std::log(1.01 * smaller->form()->slack() / allowed);
    }
  }

  // Sums that keep fewer variables simplify further, and may be exact where the whole is not.
  void SumSmallerForms(double seconds) {
    if (!std::exchange(has_smaller_forms_, true)) {
      if (!wanted_.empty()) total_ = Formulate({});
      rounded_ = Formulate(wanted_, {.flat = kRoundedRows});
      if (rounded_ && !(rounded_->order().log2_total_size < exact_->order().log2_total_size - 2 &&
                        rounded_->form()->slack() > exact_->form()->slack())) {
        rounded_.reset();
      }
    }
    if (rounded_ &&
        RunIfWithin(*rounded_, seconds / (rounded_->Forecast() < stop_.SecondsLeft() ? 1 : 16))) {
      rounded_.reset();
    }
    if (total_ &&
        RunIfWithin(*total_, seconds / (total_->Forecast() < stop_.SecondsLeft() ? 1 : 16))) {
      batch_ = total_->order().log2_total_size < exact_->order().log2_total_size - 4 ? 1 : 0;
      total_.reset();
    }
    if (batch_ > 0) SumFewMarginalsAtATime(4 * seconds);
  }

  void SumFewMarginalsAtATime(double seconds) {
    const Stop round(stop_, seconds);
    while (next_wanted_ < wanted_.size() && !round.Reached()) {
      const Clock::time_point start = Clock::now();
      const size_t count = std::min(batch_, wanted_.size() - next_wanted_);
      const auto first = wanted_.begin() + static_cast<int64_t>(next_wanted_);
      const std::unique_ptr<ExactSum> few = Formulate({first, first + static_cast<int64_t>(count)});
      if (!few) return;
      // A batch grows while its sum is cheaper than formulating it.
      const double overhead = SecondsSince(start);
      if (RunIfWithin(*few, count == 1 ? seconds : 8 * overhead)) {
        next_wanted_ += count;
        if (few->Forecast() < overhead) batch_ *= 2;
      } else if (count == 1) {
        return;
      } else {
        batch_ = count / 2;
      }
    }
  }

  const Job& job_;
  const Resources& resources_;
  const Stop& stop_;
  const std::vector<int> wanted_;
  std::unique_ptr<ExactSum> exact_;
  std::optional<Bounder> bounder_;
  bool has_neglected_ = false;
  bool has_smaller_forms_ = false;
  std::unique_ptr<ExactSum> rounded_;  // with barren variables dropped at a small slack
  std::unique_ptr<ExactSum> total_;    // of Z alone, for a query of marginals
  size_t batch_ = 0;                   // wanted variables in one sum; 0 if that does not pay
  size_t next_wanted_ = 0;
};

}  // namespace

absl::StatusOr<StopReason> RunAutoSum(const Job& job) {
  OfferFirstBounds(job);
  if (!job.resources.stop.Reached()) OfferCompiledBounds(job);
  if (job.resources.stop.Reached()) return Stopped();
  return Schedule(job).Run();
}

}  // namespace bracket
