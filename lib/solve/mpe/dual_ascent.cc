// The methods that shift costs between tables, and delete the states that cannot beat the board.

#include <algorithm>

#include "lib/buckets/cost_shifter.h"
#include "lib/order/order_search.h"
#include "lib/simplify/reindex.h"
#include "lib/solve/mpe/method.h"

namespace bracket {
namespace {

// Sweeps until `slice`. Returns whether the gains have become too small to matter.
bool SweepOn(CostShifter& shifter, Workspace& workspace, double least_possible, const Stop& slice) {
  constexpr double kLeastShareOfGap = 0.02;  // for as many sweeps again
  do {
    const double before = shifter.LogBound();
    shifter.Sweep(workspace.job().resources.stop, workspace.Floor());
    const double bound = shifter.LogBound();
    workspace.OfferUpper(bound);
    const double gap = std::min(bound - workspace.Floor(), 10 + std::abs(bound));
    if (shifter.sweeps() > 2 && (before - bound) * shifter.sweeps() < kLeastShareOfGap * gap)
      return true;
  } while (!slice.Reached() && shifter.PossibleShare() >= least_possible);
  return false;
}

class FactorAscent : public Method {
 public:
  explicit FactorAscent(Workspace& workspace) : workspace_(workspace) {}

  const char* name() const override { return "dual ascent"; }

  Report Run(const Stop& slice) override {
    constexpr double kMuchSmaller = 0.6;
    if (std::shared_ptr<const Stage> newest = workspace_.stage(); newest != stage_) {
      shifter_.reset();
      stage_ = std::move(newest);
      shifter_ =
          CostShifter::OnFactors(stage_->graph, workspace_.job().resources).value_or(nullptr);
    }
    if (!shifter_ || !workspace_.HasTimeFor(*stage_, 0.3)) return {};
    const bool stalled = SweepOn(*shifter_, workspace_, kMuchSmaller, slice);
    const double left = shifter_->PossibleShare();
    // The shifted tables alone are worth one new stage: they improve the other methods' bounds.
    if ((left < kMuchSmaller || (stalled && (left < 0.97 || !published_))) &&
        workspace_.HasTimeFor(*stage_, 2)) {
      workspace_.Shrink(stage_.get(), shifter_->Result());
      published_ = true;
      return {1};
    }
    return stalled ? Report{} : Report{1, shifter_->LogBound()};
  }

 private:
  Workspace& workspace_;
  std::shared_ptr<const Stage> stage_;
  CostShifter::Pointer shifter_;
  bool published_ = false;
};

// JGLP, on clusters that grow each time it stalls.
class JoinGraphAscent : public Method {
 public:
  explicit JoinGraphAscent(Workspace& workspace) : workspace_(workspace) {}

  const char* name() const override { return "join-graph dual ascent"; }

  Report Run(const Stop& slice) override {
    if (std::shared_ptr<const Stage> newest = workspace_.stage();
        !shifter_ || Supersedes(*newest, stage_.get())) {
      Restart(std::move(newest));
    }
    if (!shifter_) return {};
    const bool stalled = SweepOn(*shifter_, workspace_, 0, slice);
    const double bound = shifter_->LogBound();
    if (shifter_->sweeps() >= 2 * sweeps_when_read_ + 2 || stalled) DeleteStates();
    if (stalled) {
      shifter_.reset();
      growth_ *= 4;
    }
    return {0.5, bound};
  }

 private:
  void Restart(std::shared_ptr<const Stage> stage) {
    const Resources& resources = workspace_.job().resources;
    shifter_.reset();
    stage_ = std::move(stage);
    sweeps_when_read_ = 0;
    // The clusters take this much at the least, and it covers the order search before them.
    const double least_bytes = 6.0 * static_cast<double>(stage_->graph.Bytes());
    if (!workspace_.HasTimeFor(*stage_, 2 * growth_) ||
        static_cast<double>(resources.memory->available()) < least_bytes)
      return;
    order_ = OrderSearch(stage_->graph, 0, resources.stop).best().variables;
    const FactorGraph graph = Renumber(stage_->graph, order_);
    const std::optional<MiniBucketPlan> plan =
        PlanWithinBudget(graph, growth_ * static_cast<double>(stage_->entries),
                         static_cast<double>(resources.memory->available()) / 64, resources.stop);
    if (plan) shifter_ = CostShifter::OnJoinGraph(graph, *plan, resources).value_or(nullptr);
  }

  // The clusters themselves would tie the stage to this order, so only the deletions go back.
  void DeleteStates() {
    sweeps_when_read_ = shifter_->sweeps();
    std::vector<Factor> deletions = shifter_->DeletedStates();
    if (8 * deletions.size() < order_.size() || !workspace_.HasTimeFor(*stage_, 2)) return;
    for (Factor& deletion : deletions) deletion.scope[0] = order_[deletion.scope[0]];
    workspace_.ShrinkBy(*stage_, std::move(deletions));
  }

  Workspace& workspace_;
  std::shared_ptr<const Stage> stage_;
  std::vector<int> order_;
  CostShifter::Pointer shifter_;
  double growth_ = 8;  // of the clusters' entries over the stage's
  int sweeps_when_read_ = 0;
};

}  // namespace

std::unique_ptr<Method> MakeDualAscent(Workspace& workspace) {
  return std::make_unique<FactorAscent>(workspace);
}

std::unique_ptr<Method> MakeJoinGraphAscent(Workspace& workspace) {
  return std::make_unique<JoinGraphAscent>(workspace);
}

}  // namespace bracket
