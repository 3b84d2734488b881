#include "lib/solve/mpe/workspace.h"

#include <algorithm>

#include "lib/simplify/for_max.h"

namespace bracket {
namespace {

// A stage is no larger than the model, which is already in memory, so it exists even when the
// budget is too small for it. It then takes all that is left.
Reservation ReserveUpTo(const std::shared_ptr<MemoryBudget>& memory, int64_t bytes) {
  return Reservation::Make(memory, static_cast<double>(std::min(bytes, memory->available())))
      .value_or(Reservation());
}

}  // namespace

std::shared_ptr<const Stage> Workspace::stage() const {
  const std::lock_guard lock(mutex_);
  return stage_;
}

void Workspace::Shrink(const Stage* from, FactorGraph graph) {
  const Resources& resources = job_.resources;
  Simplified small = SimplifyForMax(Editor(std::move(graph)), resources.stop);
  auto stage = std::make_shared<Stage>();
  stage->entries = small.graph.Entries();
  stage->reservation = ReserveUpTo(resources.memory, small.graph.Bytes());
  stage->graph = std::move(small.graph);
  Reservation for_trail = ReserveUpTo(resources.memory, small.trail.Bytes());
  stage->lineage = std::make_shared<Stage::Lineage>(Stage::Lineage{
      std::move(small.trail), from != nullptr ? from->lineage : nullptr, std::move(for_trail)});
  if (stage->graph.domains.empty()) {
    Offer(*stage, {});
    OfferUpper(kLogZero);
  }
  const std::lock_guard lock(mutex_);
  if (stage_.get() == from || stage->entries < stage_->entries) stage_ = std::move(stage);
}

double Workspace::Floor() const {
  return job_.board.lower() - Board::Tolerance(job_.board.lower());
}

double Workspace::Target() const {
  return job_.board.lower() + Board::Tolerance(job_.board.lower()) / 4;
}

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
  if (weight > kLogZero && weight >= best_weight_) {
    best_weight_ = weight;
    best_ = std::make_shared<Assignment>(std::move(assignment));
  }
  return weight > target;
}

void Workspace::OfferUpper(double log_upper) {
  job_.board.OfferUpper(std::max(log_upper, job_.board.lower()));
}

}  // namespace bracket
