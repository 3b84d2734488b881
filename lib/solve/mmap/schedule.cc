// The `auto` schedule for marginal MAP, in rounds of growing length. Whatever makes the problem
// smaller starts the methods again, and a problem with no sum left is an MPE.

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "lib/order/constrained_order.h"
#include "lib/search/sum_annealer.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/mmap/mixed_search.h"
#include "lib/solve/shared_heuristic.h"
#include "lib/solve/sub_solve.h"

namespace bracket {
namespace {

constexpr double kFirstRoundSeconds = 2e-3;
constexpr double kRoundGrowth = 2.5;
constexpr double kEntriesPerSecond = 1e8;  // of weighted mini-buckets, with their matching
// After rounds this long, a sub-solve goes on only if it has shown promise.
constexpr double kShortRound = 0.25;
// Of a table that stands for a sum. The first pays even if other sums remain.
constexpr double kSmallTable = 1 << 12;
constexpr double kLargeTable = 1 << 20;

SubListener RelayTo(const MixedProblem& problem, bool with_upper) {
  SubListener listener;
  listener.on_lower = [&problem](double lower, Assignment assignment) {
    assignment.resize(problem.graph().domains.size());
    problem.Offer(std::move(assignment), lower);
  };
  if (with_upper) listener.on_upper = [&problem](double upper) { problem.OfferUpper(upper); };
  return listener;
}

// An MPE is proved to its own tolerance, which is too coarse for a sum that is nearer to 1.
double BoundOnTerms(const Answer& mpe) { return mpe.log_upper + Board::Tolerance(mpe.log_upper); }

// The methods at work on one state of the problem.
class Methods {
 public:
  explicit Methods(MixedProblem& problem)
      : problem_(problem),
        job_(problem.job()),
        resources_(job_.resources),
        orders_(problem.graph(), problem.maximised(), job_.query.settings.seed, resources_.stop) {}

  // Each step takes about `seconds`. True if the problem has changed, which ends these methods.
  bool Round(double seconds) {
    const Stop& stop = resources_.stop;
    orders_.Improve(std::min(3e8 * seconds, 3e8), stop);
    if (stop.Reached()) return false;
    if (SumOut(seconds)) return true;
    if (orders_.best().total_size > kEntriesPerSecond * seconds) {
      MakeAnnealer(seconds);
      StartFromMpe(seconds);
      if (!stop.Reached() && Shrink(seconds)) return true;
    }
    if (!stop.Reached()) BuildTables(seconds);
    if (!stop.Reached()) BoundByTotal(seconds);
    if (!stop.Reached() && !annealer_) SumCandidate(4 * seconds);
    if (!stop.Reached()) Search(4 * seconds);
    return false;
  }

  bool exhausted() const { return exhausted_; }

 private:
  struct MpeSource {
    double log_weight = kLogZero;
    bool solved = false;
    bool led = false;  // its last assignment was the best that any method had
  };

  bool SumOut(double seconds) {
    const Order& order = orders_.best();
    if (!std::exchange(tried_small_tables_, true) &&
        problem_.SumOutNarrow(order, kSmallTable, false))
      return true;
    const double most = std::min(kLargeTable, kEntriesPerSecond * seconds / 8);
    return problem_.SumOutNarrow(order, most, true);
  }

  void MakeAnnealer(double seconds) {
    const Order& order = orders_.conditional();
    if (order.total_size > std::min(kWidestConditionalSum, kEntriesPerSecond * seconds)) return;
    if (annealer_ && order.total_size > annealer_size_ / 1.5) return;
    if (annealer_ && !annealer_->best().empty()) candidates_.push_back(annealer_->best());
    annealer_.reset();
    auto sums =
        ConditionalSums::Make(problem_.graph(), SummedIn(order.variables, problem_), resources_);
    if (!sums) return;
    annealer_.emplace(std::move(sums), job_.query.settings.seed);
    annealer_size_ = order.total_size;
    for (const Assignment& candidate : std::exchange(candidates_, {})) Consider(candidate);
  }

  // Values an assignment now if conditional sums are quick, and otherwise keeps it for later.
  void Consider(const Assignment& assignment) {
    if (assignment.empty()) return;
    if (!annealer_) {
      candidates_.push_back(assignment);
      return;
    }
    annealer_->Offer(assignment, resources_);
    problem_.Offer(annealer_->best(), annealer_->log_best());
  }

  // Whether another run is worth `seconds`.
  static bool Due(const MpeSource& source, double seconds) {
    return !source.solved &&
           (seconds <= kShortRound || source.log_weight == kLogZero || source.led);
  }

  void TakeStart(const Answer& mpe, const Assignment& start, double lower_before,
                 MpeSource& source) {
    source.solved = mpe.outcome == Outcome::kSolved;
    source.led = false;
    if (mpe.log_lower <= source.log_weight) return;
    source.log_weight = mpe.log_lower;
    if (mpe.log_lower >= std::max(of_model_.log_weight, of_problem_.log_weight)) mpe_ = start;
    Consider(start);
    source.led = job_.board.lower() > lower_before;
  }

  // The problem's MPE is the better start, since some of its sums are done. The model's may be much
  // easier to find, since its tables are small and may be compiled.
  void StartFromMpe(double seconds) {
    if (Due(of_problem_, seconds)) {
      const double before = job_.board.lower();
      const Answer mpe = SubSolve(job_, problem_.graph(), {}, seconds, RelayTo(problem_, false));
      problem_.OfferUpper(BoundOnTerms(mpe) + problem_.LogTermCount());
      TakeStart(mpe, mpe.assignment, before, of_problem_);
    }
    // With helpers, the tables that the model keeps for the MPE are of another graph.
    if (job_.model.has_helpers()) return;
    if (of_problem_.solved || !Due(of_model_, seconds) || resources_.stop.Reached()) return;
    const double before = job_.board.lower();
    const auto offer = [&](double lower, const Assignment& found) {
      problem_.OfferOriginal(found, lower);
    };
    const Answer mpe =
        SubSolve(job_, job_.model, {.evidence = job_.query.evidence}, seconds, {offer});
    job_.board.OfferUpper(BoundOnTerms(mpe) + problem_.log_model_term_count());
    if (!mpe.assignment.empty())
      TakeStart(mpe, problem_.Project(mpe.assignment), before, of_model_);
  }

  // No conditional sum exceeds Z, for which there are more methods and no constraint on the order.
  void BoundByTotal(double seconds) {
    constexpr double kShortest = 0.01;
    if (seconds < kShortest || total_exhausted_) return;
    const double before = job_.board.upper();
    const Answer total =
        SubSolve(job_, job_.model, {Task::kPr, job_.query.evidence}, 2 * seconds,
                 {.on_upper = [&](double upper) { job_.board.OfferUpper(upper); }});
    // It goes on while it leads, or while even its guess at Z would.
    const double upper = job_.board.upper();
    total_exhausted_ = total.outcome == Outcome::kSolved || total.log_lower >= upper ||
                       (seconds > kShortRound && upper == before && total.log_estimate >= upper);
  }

  bool Shrink(double seconds) {
    const Stop slice(resources_.stop, seconds);
    if (job_.board.lower() < lower_at_shrink_ + 1) return false;
    if (problem_.DropNegligibleStates(slice)) return true;
    if (!slice.Reached()) lower_at_shrink_ = job_.board.lower();
    return false;
  }

  absl::StatusOr<MixedTables> Tables(const Order& order, double work) {
    job_.board.SetMethod("weighted mini-buckets");
    const double bytes = static_cast<double>(resources_.memory->available()) / 2;
    const auto planner = [&](const FactorGraph& graph) -> absl::StatusOr<MiniBucketPlan> {
      std::optional<MiniBucketPlan> plan = PlanWithinBudget(graph, work, bytes, resources_.stop);
      if (!plan) return Stopped();
      largest_tables_ |= 2 * plan->Bytes() > bytes && &order == &orders_.best();
      return std::move(*plan);
    };
    return MixedTables::Build(problem_, order.variables, planner, Relaxation::kHolder);
  }

  void BuildTables(double seconds) {
    if (largest_tables_) return;
    search_.reset();
    const double work = kEntriesPerSecond * seconds;
    const Order& order = orders_.best();
    const bool within_reach = order.total_size < 8 * work;
    // Ignoring the constraint loses less than splitting buckets to keep it, if sums are peaked.
    if (!within_reach && order.log2_total_size > orders_.unconstrained().log2_total_size + 3 &&
        !free_exact_) {
      const auto free = Tables(orders_.unconstrained(), work / 2);
      if (free.ok()) Consider(free->Decode(problem_, false));
      free_exact_ = free.ok() && free->tree->plan().exact;
    }
    absl::StatusOr<MixedTables> tables =
        Tables(order, within_reach ? 1.01 * order.total_size : work);
    if (!tables.ok()) {
      largest_tables_ = true;
      return;
    }
    const Assignment decoded = tables->Decode(problem_, tables->tree->plan().exact);
    if (resources_.stop.Reached()) return;
    Consider(decoded);
    tables_ = std::move(*tables);
  }

  // Bounds the sum of the MPE's maximised part or, once that is exact, of the newest candidate's.
  void SumCandidate(double seconds) {
    if (!mpe_.empty() && (candidates_.empty() || candidates_.back() != mpe_))
      candidates_.push_back(mpe_);
    for (size_t i = candidates_.size(); i-- > 0;) {
      const Assignment& candidate = candidates_[i];
      Query query{.task = Task::kPr};
      std::vector<int> key;
      for (int variable = 0; variable < candidate.size(); ++variable) {
        if (!problem_.maximised()[variable]) continue;
        query.evidence.push_back({variable, candidate[variable]});
        key.push_back(candidate[variable]);
      }
      if (summed_.contains(key)) continue;
      // A sum cannot pause, so the last try gets most of the time that is left.
      const double left = resources_.stop.SecondsLeft();
      if (left < 2 * kRoundGrowth * seconds) seconds = 0.95 * left;
      const auto offer = [&](double lower, const Assignment&) { problem_.Offer(candidate, lower); };
      const Answer sum = SubSolve(job_, problem_.graph(), std::move(query), seconds, {offer});
      if (sum.outcome != Outcome::kStopped) summed_.insert(std::move(key));
      can_sum_ |= sum.outcome == Outcome::kSolved;
      return;
    }
  }

  void Search(double seconds) {
    if (tables_ && (annealer_ || can_sum_))
      search_.emplace(problem_, std::move(*tables_), orders_.conditional());
    if (search_ || !largest_tables_) tables_.reset();
    const bool can_anneal = annealer_ && annealer_->log_best() > kLogZero;
    exhausted_ = largest_tables_ && !search_ && !tables_ && !can_anneal && (annealer_ || can_sum_);
    job_.board.SetMethod("AND/OR and local search over conditional sums");
    // Both ends are known in advance, so that with two threads neither waits for the other.
    const bool alone = resources_.workers.threads() == 1;
    const Stop end(resources_.stop, seconds);
    resources_.workers.ParallelFor(2, [&](int64_t method) {
      if (method == 1) {
        if (search_ && !search_->Run(end)) searched_ = true;
      } else if (can_anneal) {
        const Stop slice(end, alone && search_ ? seconds / 2 : kInfinity);
        while (annealer_->Run(slice, resources_))
          problem_.Offer(annealer_->best(), annealer_->log_best());
      }
    });
    if (search_ && !resources_.stop.Reached()) Consider(search_->found());
    if (std::exchange(searched_, false)) search_.reset();
  }

  MixedProblem& problem_;
  const Job& job_;
  const Resources& resources_;
  ConstrainedOrderSearch orders_;
  bool tried_small_tables_ = false;
  double lower_at_shrink_ = kLogZero;

  Assignment mpe_;
  MpeSource of_problem_;
  MpeSource of_model_;

  std::optional<SumAnnealer> annealer_;  // if conditional sums are quick
  double annealer_size_ = 0;
  std::vector<Assignment> candidates_;            // otherwise, oldest first
  absl::flat_hash_set<std::vector<int>> summed_;  // the maximised parts whose sums are exact
  bool can_sum_ = false;

  std::optional<MixedTables> tables_;  // that no search has taken yet
  std::optional<MixedSearch> search_;
  bool searched_ = false;
  bool free_exact_ = false;
  bool total_exhausted_ = false;
  bool largest_tables_ = false;  // memory allows no larger ones
  bool exhausted_ = false;
};

}  // namespace

absl::StatusOr<StopReason> RunAutoMmap(const Job& job) {
  const Stop& stop = job.resources.stop;
  UseSharedHeuristic(job);
  job.board.SetMethod("simplification");
  MixedProblem problem(job);
  problem.Simplify();
  std::optional<Methods> methods;
  for (double seconds = kFirstRoundSeconds; !stop.Reached();) {
    const int summed = problem.summed_count();
    if (summed == 0 || summed == problem.graph().variable_count()) {
      SubSolve(job, problem.graph(), {.task = summed == 0 ? Task::kMpe : Task::kPr}, kInfinity,
               RelayTo(problem, true));
      break;
    }
    if (!methods) methods.emplace(problem);
    if (methods->Round(seconds)) {
      methods.reset();
      continue;
    }
    if (methods->exhausted()) break;
    InvestInSharedHeuristic(job);
    // Tables that leave no time to search under them are wasted.
    seconds = std::min(seconds * kRoundGrowth, std::max(seconds, stop.SecondsLeft() / 6));
  }
  return StopReason::kMemory;
}

}  // namespace bracket
