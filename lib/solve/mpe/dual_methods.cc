// The methods that lower the bound by shifting costs, and shrink the stage with it.

#include <algorithm>

#include "lib/buckets/cost_shifter.h"
#include "lib/buckets/cuts/clique_relaxation.h"
#include "lib/buckets/cuts/cycle_relaxation.h"
#include "lib/runtime/knob.h"
#include "lib/search/annealer.h"
#include "lib/solve/mpe/method.h"

namespace bracket {
namespace {

class DualAscent : public Method {
 public:
  explicit DualAscent(Workspace& workspace) : workspace_(workspace) {}

  const char* name() const override { return "dual ascent"; }

  Report Run(const Stop& slice) override {
    const Resources& resources = workspace_.job().resources;
    if (std::shared_ptr<const Stage> newest = workspace_.stage(); newest != stage_) {
      shifter_.reset();
      stage_ = std::move(newest);
      shifter_ = CostShifter::OnFactors(stage_->graph, resources).value_or(nullptr);
      sweeps_ = 0;
    }
    if (!shifter_) return {};
    do {
      const double before = shifter_->LogBound();
      shifter_->Sweep(resources.stop, workspace_.Floor());
      const double bound = shifter_->LogBound();
      workspace_.OfferUpper(bound);
      if (resources.stop.Reached()) break;
      const double gap = std::min(bound - workspace_.Floor(), 10 + std::abs(bound));
      const bool stalled = ++sweeps_ > 2 && (before - bound) * sweeps_ < Knob("stall", 0.02) * gap;
      const double left = shifter_->PossibleShare();
      if (left < 0.6 || (stalled && (left < 0.97 || !published_))) {
        // The shifted tables also make the other methods' bounds and guesses better.
        workspace_.Shrink(stage_.get(), shifter_->Result());
        published_ = true;
        return {1};
      }
      if (stalled) return {};
    } while (!slice.Reached());
    return {1, shifter_->LogBound()};
  }

 private:
  Workspace& workspace_;
  std::shared_ptr<const Stage> stage_;
  CostShifter::Pointer shifter_;
  int sweeps_ = 0;
  bool published_ = false;
};

class CyclePursuit : public Method {
 public:
  explicit CyclePursuit(Workspace& workspace) : workspace_(workspace) {}

  const char* name() const override { return "frustrated cycles"; }

  Report Run(const Stop& slice) override {
    std::shared_ptr<const Stage> newest = workspace_.stage();
    if (!relaxation_ || Supersedes(*newest, stage_.get())) Restart(std::move(newest));
    if (!relaxation_) return {};
    while (relaxation_->Advance(slice)) {
      workspace_.OfferUpper(relaxation_->LogBound());
      workspace_.Offer(*stage_,
                       polisher_->Climb(relaxation_->Round(), workspace_.job().resources.stop));
      if (TryToShrink()) break;
    }
    return {1, relaxation_->LogBound()};
  }

 private:
  void Restart(std::shared_ptr<const Stage> stage) {
    relaxation_.reset();
    polisher_.reset();
    reservation_.reset();
    stage_ = std::move(stage);
    const FactorGraph& graph = stage_->graph;
    if (!CycleRelaxation::Applies(graph)) return;
    reservation_ = Reservation::Make(workspace_.job().resources.memory,
                                     CycleRelaxation::Bytes(graph) + Annealer::Bytes(graph));
    if (!reservation_) return;
    const uint64_t seed = workspace_.job().query.settings.seed;
    relaxation_.emplace(graph, seed);
    polisher_.emplace(graph, seed);
    implied_ = 0;
  }

  bool TryToShrink() {
    std::vector<Factor> implied = relaxation_->Implied(workspace_.Floor());
    // A new stage starts the multipliers again, so it has to be worth that.
    if (implied.size() <= 2 * implied_ + stage_->graph.domains.size() / 4) return false;
    implied_ = implied.size();
    FactorGraph graph = stage_->graph;
    std::move(implied.begin(), implied.end(), std::back_inserter(graph.factors));
    workspace_.Shrink(stage_.get(), std::move(graph));
    return true;
  }

  Workspace& workspace_;
  std::shared_ptr<const Stage> stage_;
  std::optional<Reservation> reservation_;
  std::optional<CycleRelaxation> relaxation_;
  std::optional<Annealer> polisher_;
  size_t implied_ = 0;
};

// It stays on the first stage, because shifted tables no longer show what is forbidden.
class CliquePursuit : public Method {
 public:
  explicit CliquePursuit(Workspace& workspace) : workspace_(workspace), stage_(workspace.stage()) {}

  const char* name() const override { return "cliques of conflicts"; }

  Report Run(const Stop& slice) override {
    if (!relaxation_ && !Start()) return {};
    while (relaxation_->Advance(slice)) {
      const double bound = relaxation_->LogBound();
      workspace_.OfferUpper(bound);
      const bool gained = bound < last_gain_ - 1e-3 * (bound - workspace_.Floor());
      idle_rounds_ = gained ? 0 : idle_rounds_ + 1;
      if (gained) last_gain_ = bound;
      if (idle_rounds_ > 50) return {};
    }
    return {1};
  }

 private:
  bool Start() {
    const Job& job = workspace_.job();
    // Trying takes a pass over the tables, so it waits for a much better assignment each time.
    const double gap = job.board.upper() - job.board.lower();
    if (!(gap < 0.7 * gap_when_tried_)) return false;
    gap_when_tried_ = gap;
    reservation_ = Reservation::Make(job.resources.memory, CliqueRelaxation::Bytes(stage_->graph));
    if (reservation_) relaxation_ = CliqueRelaxation::Make(stage_->graph, workspace_.Floor(), job.query.settings.seed);
    if (!relaxation_) reservation_.reset();
    return relaxation_ != nullptr;
  }

  Workspace& workspace_;
  const std::shared_ptr<const Stage> stage_;
  std::optional<Reservation> reservation_;
  std::unique_ptr<CliqueRelaxation> relaxation_;
  double gap_when_tried_ = kInfinity;
  double last_gain_ = kInfinity;
  int idle_rounds_ = 0;
};

}  // namespace

std::unique_ptr<Method> MakeDualAscent(Workspace& workspace) {
  return std::make_unique<DualAscent>(workspace);
}

std::unique_ptr<Method> MakeCyclePursuit(Workspace& workspace) {
  return std::make_unique<CyclePursuit>(workspace);
}

std::unique_ptr<Method> MakeCliquePursuit(Workspace& workspace) {
  return std::make_unique<CliquePursuit>(workspace);
}

}  // namespace bracket
