// The `auto` schedule for the K best: the MPE schedule proves the first, and ranked search under
// ever larger tables lists the others. Only rewrites that keep every assignment's weight apply, and
// the deletion of states that cannot beat the K-th best so far.

#include <algorithm>

#include "lib/buckets/cost_shifter.h"
#include "lib/order/order_search.h"
#include "lib/search/neighbours.h"
#include "lib/search/ranked_search.h"
#include "lib/simplify/rules.h"
#include "lib/simplify/waves.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/shared_heuristic.h"
#include "lib/solve/sub_solve.h"
#include "lib/solve/top/listing.h"

namespace bracket {
namespace {

constexpr double kGrowth = 4;

class Lister {
 public:
  Lister(const Job& job, int count) : job_(job), objective_(job.board.objective()), count_(count) {}

  // Proves the best assignment, or returns why not. Until then the list holds its neighbours.
  std::optional<StopReason> FindBest() {
    constexpr double kQuietSeconds = 0.05;
    constexpr double kShareForNeighbours = 0.05;
    double due = kQuietSeconds;
    const auto on_lower = [&](double, const Assignment& assignment) {
      job_.board.OfferAssignment(best_ = assignment);
      const double now = job_.board.elapsed_seconds();
      if (now < due || count_ == 1) return;
      due = 2 * now;
      OfferNeighbours(Stop(job_.resources.stop, kShareForNeighbours * now));
    };
    const auto on_upper = [&](double upper) { job_.board.OfferUpper(upper); };
    const double left = job_.resources.stop.SecondsLeft();
    const double seconds = count_ > 1 ? left - std::min(kShareForNeighbours * left, 0.5) : left;
    // With steps the graph is no relaxation, and the steps make the proof exact.
    const Answer mpe =
        SubSolve(job_, job_.model, {.evidence = job_.query.evidence}, seconds, {on_lower, on_upper},
                 objective_.steps() ? objective_ : Objective(job_.model.graph()));
    if (mpe.outcome == Outcome::kImpossible) return StopReason::kFinished;
    if (mpe.outcome == Outcome::kSolved ||
        (mpe.stop_reason == StopReason::kFinished && !best_.empty())) {
      doubt_ = mpe.log_upper - mpe.log_lower;
      return std::nullopt;
    }
    if (count_ > 1) OfferNeighbours(job_.resources.stop);
    return mpe.stop_reason;
  }

  StopReason ListOthers(const Stop& stop) {
    const Resources resources = job_.resources.Until(stop);
    job_.board.SetMethod("ranked search");
    SearchUnderSharedTables(resources);
    if (!finished_) OfferNeighbours(stop);
    double work = 8 * static_cast<double>(graph_.Entries());
    for (bool last = false; !last && !finished_ && !stop.Reached(); work *= kGrowth)
      last = Round(work, resources);
    return finished_ || stop.Reached() ? StopReason::kFinished : StopReason::kMemory;
  }

 private:
  void Shrink(FactorGraph graph) {
    Editor editor(std::move(graph));
    SimplifyInWaves(
        editor, [&](int factor) { SimplifyFactor(editor, factor); }, [](int) {},
        job_.resources.stop);
    Simplified small = std::move(editor).Finish();
    graph_ = std::move(small.graph);
    trails_.push_back(std::move(small.trail));
    orders_.reset();
  }

  // The best assignment in the terms of graph_.
  Assignment Best() const {
    Assignment states = best_;
    for (const Trail& trail : trails_) states = trail.Project(states);
    return states;
  }

  void Offer(Assignment states) {
    for (size_t i = trails_.size(); i-- > 0;) states = trails_[i].Lift(states);
    job_.board.OfferAssignment(WithEvidence(std::move(states), job_.query.evidence));
  }

  void OfferNeighbours(const Stop& stop) {
    if (best_.size() != job_.model.graph().domains.size() || job_.resources.stop.Reached()) return;
    if (trails_.empty()) Shrink(Condition(job_.model.graph(), job_.query.evidence));
    VisitNeighbours(graph_, Best(), count_, stop, [&](const Assignment& states) { Offer(states); });
  }

  void SearchUnderSharedTables(const Resources& resources) {
    constexpr double kMostWork = 1e6;
    constexpr double kSecondsIfInexact = 1e-3;
    const std::shared_ptr<const Heuristic> shared = UseSharedHeuristic(job_);
    if (!shared) return;
    const Evidence evidence = RenumberEvidence(*shared, job_.query.evidence);
    if (shared->tree->WorkToObserve(evidence) > kMostWork) return;
    auto tree = MiniBucketTree::Observe(shared->tree, evidence, resources);
    if (!tree.ok()) return;
    const Stop slice(resources.stop, (*tree)->plan().exact ? kInfinity : kSecondsIfInexact);
    Search(std::move(*tree), shared->order, best_, slice,
           [&](const Assignment& found) { job_.board.OfferAssignment(found); });
  }

  void DropLightStates(double work, const Resources& resources) {
    const double floor = objective_.FloorUnder(job_.board.LogLastListed());
    if (floor == floor_at_drop_) return;
    floor_at_drop_ = floor;
    const auto shifter = CostShifter::OnFactors(graph_, resources);
    if (!shifter.ok()) return;
    const double sweeps = std::clamp(work / static_cast<double>(graph_.Entries() + 1), 4.0, 50.0);
    (*shifter)->Converge(static_cast<int>(sweeps), 1e-3, resources.stop, floor);
    if (resources.stop.Reached() || (*shifter)->PossibleShare() > 0.9) return;
    floor_ = floor;
    Shrink((*shifter)->Result());
  }

  // Builds tables of about `work` entries and searches under them. Returns whether no larger ones
  // can follow.
  bool Round(double work, const Resources& resources) {
    const Clock::time_point start = Clock::now();
    DropLightStates(work, resources);
    if (!orders_) orders_.emplace(graph_, job_.query.settings.seed, resources.stop);
    orders_->Improve(std::min({work, orders_->best().total_size / 4, 1e8}), resources.stop);
    const Order& order = orders_->best();
    if (order.total_size < 2 * kGrowth * work) work = order.total_size + 1;
    const auto graph = std::make_shared<const FactorGraph>(Renumber(graph_, order.variables));
    const double bytes = static_cast<double>(resources.memory->available()) / 2;
    std::optional<MiniBucketPlan> plan = PlanWithinBudget(*graph, work, bytes, resources.stop);
    if (!plan) return true;
    bool last = plan->exact || 2 * plan->Bytes() > bytes;
    auto tree = MiniBucketTree::Build(graph, std::move(*plan), Relaxation::kMax, true, resources);
    if (!tree.ok()) return true;
    const double seconds = SecondsSince(start);
    last |= 2 * kGrowth * seconds > resources.stop.SecondsLeft();
    Search(std::move(*tree), order.variables, Best(),
           Stop(resources.stop, last ? kInfinity : 2 * seconds),
           [&](const Assignment& found) { Offer(found); });
    return last;
  }

  // `best` and what `offer` takes are assignments with the tree's renumbering undone.
  void Search(std::shared_ptr<const MiniBucketTree> tree, const std::vector<int>& order,
              const Assignment& best, const Stop& slice,
              absl::FunctionRef<void(const Assignment&)> offer) {
    constexpr double kReportSeconds = 0.05;
    Assignment ordered;
    ordered.reserve(order.size());
    for (const int variable : order) ordered.push_back(best[variable]);
    RankedSearch search(std::make_shared<SearchSpace>(std::move(tree)), std::move(ordered), count_,
                        job_.resources.memory);
    const auto report = [&] {
      job_.board.OfferUnlisted(std::max(search.LogUnlisted() + doubt_, floor_));
    };
    // Ties with the last listed are of no use, and rounding makes them look a little better.
    const auto floor = [&] { return objective_.TargetOver(job_.board.LogLastListed()); };
    const auto listener = [&](const Assignment& found) {
      offer(Unnumber(found, order));
      report();
      return floor();
    };
    // A search that is cut short loses its path, so the pauses grow further apart.
    SearchProgress progress = SearchProgress::kPaused;
    for (double seconds = kReportSeconds; progress == SearchProgress::kPaused && !slice.Reached();
         seconds *= 1.5) {
      const int64_t nodes_before = search.nodes();
      progress = search.Run(Stop(slice, seconds), floor(), listener);
      job_.board.AddNodes(search.nodes() - nodes_before);
      report();
    }
    finished_ = progress == SearchProgress::kFinished;
  }

  const Job& job_;
  const Objective& objective_;
  const int count_;
  bool finished_ = false;
  double doubt_ = 0;  // by how much best_ may miss the best
  Assignment best_;   // of the model
  FactorGraph graph_;
  std::vector<Trail> trails_;  // from the model under evidence to graph_
  double floor_ = kLogZero;    // graph_ may lack the assignments that are not above this
  double floor_at_drop_ = kLogZero;
  std::optional<OrderSearch> orders_;
};

}  // namespace

StopReason ListBest(const Job& job, int count, double patience) {
  Lister lister(job, count);
  if (const std::optional<StopReason> reason = lister.FindBest()) return *reason;
  if (job.resources.stop.Reached()) return StopReason::kFinished;
  return lister.ListOthers(Stop(job.resources.stop, patience * job.board.elapsed_seconds()));
}

absl::StatusOr<StopReason> RunAutoTop(const Job& job) {
  // The list, a copy for its reader, and the search's own.
  const double bytes = 3.0 * sizeof(int) * *job.query.top * job.model.graph().variable_count();
  const std::optional<Reservation> room = Reservation::Make(job.resources.memory, bytes);
  if (!room) return OutOfMemory("the list of assignments", bytes, *job.resources.memory);
  return ListBest(job, *job.query.top);
}

}  // namespace bracket
