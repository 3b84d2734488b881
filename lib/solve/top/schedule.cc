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

namespace bracket {
namespace {

constexpr double kGrowth = 4;

class Lister {
 public:
  explicit Lister(const Job& job) : job_(job), resources_(job.resources), count_(*job.query.top) {}

  StopReason Run() {
    if (!FindBest() || resources_.stop.Reached()) return reason_;
    job_.board.SetMethod("ranked search");
    if (SearchUnderSharedTables()) return StopReason::kMemory;
    OfferNeighbours(resources_.stop);
    if (resources_.stop.Reached()) return StopReason::kFinished;
    double work = 8 * static_cast<double>(graph_.Entries());
    for (bool last = false; !last && !resources_.stop.Reached(); work *= kGrowth)
      last = Round(work);
    return StopReason::kMemory;
  }

 private:
  // Returns whether the best assignment is proved. Until then the list holds its neighbours.
  bool FindBest() {
    constexpr double kQuietSeconds = 0.05;
    constexpr double kShareForNeighbours = 0.05;
    double due = kQuietSeconds;
    const auto on_lower = [&](double, const Assignment& assignment) {
      job_.board.OfferAssignment(best_ = assignment);
      const double now = job_.board.elapsed_seconds();
      if (now < due) return;
      due = 2 * now;
      OfferNeighbours(Stop(resources_.stop, kShareForNeighbours * now));
    };
    const auto on_upper = [&](double upper) { job_.board.OfferUpper(upper); };
    const double left = resources_.stop.SecondsLeft();
    const double seconds = count_ > 1 ? left - std::min(kShareForNeighbours * left, 0.5) : left;
    const Answer mpe = SubSolve(job_, job_.model, {.evidence = job_.query.evidence}, seconds,
                                {on_lower, on_upper});
    if (mpe.outcome == Outcome::kSolved) return true;
    OfferNeighbours(resources_.stop);
    reason_ = mpe.stop_reason;
    return false;
  }

  void Shrink(FactorGraph graph) {
    Editor editor(std::move(graph));
    SimplifyInWaves(
        editor, [&](int factor) { SimplifyFactor(editor, factor); }, [](int) {}, resources_.stop);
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
    if (count_ == 1 || best_.size() != job_.model.graph().domains.size() ||
        resources_.stop.Reached())
      return;
    if (trails_.empty()) Shrink(Condition(job_.model.graph(), job_.query.evidence));
    VisitNeighbours(graph_, Best(), count_, stop, [&](const Assignment& states) { Offer(states); });
  }

  // Returns whether the job is over.
  bool SearchUnderSharedTables() {
    constexpr double kMostWork = 1e6;
    constexpr double kSecondsIfInexact = 1e-3;
    const std::shared_ptr<const Heuristic> shared = UseSharedHeuristic(job_);
    if (!shared) return false;
    const Evidence evidence = RenumberEvidence(*shared, job_.query.evidence);
    if (shared->tree->WorkToObserve(evidence) > kMostWork) return false;
    auto tree = MiniBucketTree::Observe(shared->tree, evidence, resources_);
    if (!tree.ok()) return false;
    const Stop slice(resources_.stop, (*tree)->plan().exact ? kInfinity : kSecondsIfInexact);
    Search(std::move(*tree), shared->order, best_, slice,
           [&](const Assignment& found) { job_.board.OfferAssignment(found); });
    return resources_.stop.Reached();
  }

  void DropLightStates(double work) {
    const double last = job_.board.LogLastListed();
    if (last == last_at_drop_) return;
    last_at_drop_ = last;
    const auto shifter = CostShifter::OnFactors(graph_, resources_);
    if (!shifter.ok()) return;
    const double floor = last - Board::Tolerance(last);
    const double sweeps = std::clamp(work / static_cast<double>(graph_.Entries() + 1), 4.0, 50.0);
    (*shifter)->Converge(static_cast<int>(sweeps), 1e-3, resources_.stop, floor);
    if (resources_.stop.Reached() || (*shifter)->PossibleShare() > 0.9) return;
    floor_ = floor;
    Shrink((*shifter)->Result());
  }

  // Builds tables of about `work` entries and searches under them. Returns whether no larger ones
  // can follow.
  bool Round(double work) {
    const Clock::time_point start = Clock::now();
    DropLightStates(work);
    if (!orders_) orders_.emplace(graph_, job_.query.settings.seed, resources_.stop);
    orders_->Improve(std::min({work, orders_->best().total_size / 4, 1e8}), resources_.stop);
    const Order& order = orders_->best();
    if (order.total_size < 2 * kGrowth * work) work = order.total_size + 1;
    const auto graph = std::make_shared<const FactorGraph>(Renumber(graph_, order.variables));
    const double bytes = static_cast<double>(resources_.memory->available()) / 2;
    std::optional<MiniBucketPlan> plan = PlanWithinBudget(*graph, work, bytes, resources_.stop);
    if (!plan) return true;
    bool last = plan->exact || 2 * plan->Bytes() > bytes;
    auto tree = MiniBucketTree::Build(graph, std::move(*plan), Relaxation::kMax, true, resources_);
    if (!tree.ok()) return true;
    const double seconds = SecondsSince(start);
    last |= 2 * kGrowth * seconds > resources_.stop.SecondsLeft();
    Search(std::move(*tree), order.variables, Best(),
           Stop(resources_.stop, last ? kInfinity : 2 * seconds),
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
                        resources_.memory);
    const auto report = [&] { job_.board.OfferUnlisted(std::max(search.LogUnlisted(), floor_)); };
    // Ties with the last listed are of no use, and rounding makes them look a little better.
    const auto floor = [&] {
      const double last = job_.board.LogLastListed();
      return last + Board::Tolerance(last) / 4;
    };
    const auto listener = [&](const Assignment& found) {
      offer(Unnumber(found, order));
      report();
      return floor();
    };
    // A search that is cut short loses its path, so the pauses grow further apart.
    Aobb::Progress progress = Aobb::Progress::kPaused;
    for (double seconds = kReportSeconds; progress == Aobb::Progress::kPaused && !slice.Reached();
         seconds *= 1.5) {
      const int64_t nodes_before = search.nodes();
      progress = search.Run(Stop(slice, seconds), floor(), listener);
      job_.board.AddNodes(search.nodes() - nodes_before);
      report();
    }
  }

  const Job& job_;
  const Resources& resources_;
  const int count_;
  StopReason reason_ = StopReason::kFinished;  // why the MPE schedule gave up
  Assignment best_;                            // of the model
  FactorGraph graph_;
  std::vector<Trail> trails_;  // from the model under evidence to graph_
  double floor_ = kLogZero;    // graph_ may lack the assignments that are not above this
  double last_at_drop_ = kLogZero;
  std::optional<OrderSearch> orders_;
};

}  // namespace

absl::StatusOr<StopReason> RunAutoTop(const Job& job) {
  // The list, a copy for its reader, and the search's own.
  const double bytes = 3.0 * sizeof(int) * *job.query.top * job.model.graph().variable_count();
  const std::optional<Reservation> room = Reservation::Make(job.resources.memory, bytes);
  if (!room) return OutOfMemory("the list of assignments", bytes, *job.resources.memory);
  return Lister(job).Run();
}

}  // namespace bracket
