#include "lib/solve/mpe/workspace.h"

#include <algorithm>

#include "lib/order/parents_first.h"
#include "lib/simplify/for_max.h"
#include "lib/solve/reserve_up_to.h"

namespace bracket {

std::vector<int> Stage::ModelVariables() const {
  std::vector<int> variables = lineage->trail.survivors;
  for (const Lineage* link = lineage->parent.get(); link != nullptr; link = link->parent.get()) {
    for (int& variable : variables) variable = link->trail.survivors[variable];
  }
  return variables;
}

Workspace::Workspace(const Job& job, Assignment first, double log_weight) : job_(job) {
  if (log_weight > kLogZero) best_ = std::make_shared<Assignment>(std::move(first));
}

std::shared_ptr<const Stage> Workspace::stage() const {
  const std::lock_guard lock(mutex_);
  return stage_;
}

void Workspace::Start() {
  const Clock::time_point start = Clock::now();
  const FactorGraph& model = job_.model.graph();
  FactorGraph graph = Condition(model, job_.query.evidence);
  if (job_.resources.stop.Reached()) return;
  std::shared_ptr<const Stage::Lineage> lineage;
  if (std::vector<int> order = ParentsFirst(model); !std::is_sorted(order.begin(), order.end())) {
    Trail renumbering{.final_domains = graph.domains, .survivors = std::move(order)};
    graph = Condition(Renumber(graph, renumbering.survivors), {});
    lineage = std::make_shared<Stage::Lineage>(Stage::Lineage{std::move(renumbering)});
  }
  // Each simplification needs about this much, and the heap keeps it in between.
  for_simplifying_ = ReserveUpTo(job_.resources.memory, 3 * graph.Bytes() / 2);
  const auto entries = static_cast<double>(graph.Entries());
  Install(nullptr, std::move(lineage), std::move(graph));
  seconds_per_entry_ = SecondsSince(start) / std::max(entries, 1e5);
}

void Workspace::Shrink(const Stage* from, FactorGraph graph) {
  Install(from, from->lineage, std::move(graph));
}

void Workspace::ShrinkBy(const Stage& from, std::vector<Factor> constraints) {
  FactorGraph graph = from.graph;
  std::move(constraints.begin(), constraints.end(), std::back_inserter(graph.factors));
  Shrink(&from, std::move(graph));
}

bool Workspace::HasTimeFor(const Stage& stage, double passes) const {
  constexpr double kBrief = 0.01;
  const double seconds = passes * seconds_per_entry_ * static_cast<double>(stage.entries);
  return seconds < kBrief || seconds < job_.resources.stop.SecondsLeft();
}

void Workspace::Install(const Stage* from, std::shared_ptr<const Stage::Lineage> lineage,
                        FactorGraph graph) {
  const Resources& resources = job_.resources;
  // It may end at any point, and on a very large model must leave time for the bounds.
  const Stop sooner(resources.stop, std::max(0.1, resources.stop.SecondsLeft() / 4));
  Simplified small = SimplifyForMax(Editor(std::move(graph)), sooner);
  auto stage = std::make_shared<Stage>();
  stage->entries = small.graph.Entries();
  stage->sum_of_maxima = SumOfMaxima(small.graph);
  stage->reservation = ReserveUpTo(resources.memory, small.graph.Bytes());
  stage->graph = std::move(small.graph);
  Reservation for_trail = ReserveUpTo(resources.memory, small.trail.Bytes());
  stage->lineage = std::make_shared<Stage::Lineage>(
      Stage::Lineage{std::move(small.trail), std::move(lineage), std::move(for_trail)});
  if (stage->graph.domains.empty()) {
    Offer(*stage, {});
    OfferUpper(kLogZero);
  }
  const std::lock_guard lock(mutex_);
  if (stage_.get() == from || stage->entries < stage_->entries) stage_ = std::move(stage);
}

double Workspace::Floor() const { return job_.board.objective().FloorUnder(job_.board.lower()); }

double Workspace::Target() const { return job_.board.objective().TargetOver(job_.board.lower()); }

Assignment Workspace::Incumbent(const Stage& stage) const {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Assignment> best = best_;
  lock.unlock();
  if (!best) return Assignment(stage.graph.domains.size(), -1);
  std::vector<const Trail*> trails;
  for (const Stage::Lineage* link = stage.lineage.get(); link != nullptr;
       link = link->parent.get()) {
    trails.push_back(&link->trail);
  }
  Assignment assignment = *best;
  for (size_t i = trails.size(); i-- > 0;) assignment = trails[i]->Project(assignment);
  return assignment;
}

bool Workspace::Offer(const Stage& stage, const Assignment& assignment) {
  if (!(stage.graph.LogWeight(assignment) > Floor())) return false;
  Assignment lifted = assignment;
  for (const Stage::Lineage* link = stage.lineage.get(); link != nullptr;
       link = link->parent.get()) {
    lifted = link->trail.Lift(lifted);
  }
  return OfferOriginal(WithEvidence(std::move(lifted), job_.query.evidence));
}

bool Workspace::OfferOriginal(Assignment assignment) {
  const double target = Target();
  const double weight = job_.board.OfferAssignment(assignment);
  const std::lock_guard lock(mutex_);
  // A tie takes over, so that local searches can move along a plateau.
  if (weight > kLogZero && weight >= Floor()) {
    best_ = std::make_shared<Assignment>(std::move(assignment));
  }
  return weight > target;
}

void Workspace::OfferUpper(double log_upper) {
  job_.board.OfferUpper(std::max(log_upper, job_.board.lower()));
}

}  // namespace bracket
