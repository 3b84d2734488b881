// The methods that lower the bound with cutting planes.

#include <algorithm>
#include <cmath>

#include "lib/buckets/cuts/clique_relaxation.h"
#include "lib/buckets/cuts/cycle_relaxation.h"

#include "lib/search/annealer.h"
#include "lib/solve/mpe/method.h"

namespace bracket {
namespace {

class CyclePursuit : public Method {
 public:
  explicit CyclePursuit(Workspace& workspace) : workspace_(workspace) {}

  const char* name() const override { return "frustrated cycles"; }

  Report Run(const Stop& slice) override {
    std::shared_ptr<const Stage> newest = workspace_.stage();
    if (!relaxation_ || Supersedes(*newest, stage_.get())) Restart(std::move(newest));
    if (!relaxation_) return {};
    while (!slice.Reached() && relaxation_->Advance(slice)) {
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
    if (!CycleRelaxation::Applies(graph) || !workspace_.HasTimeFor(*stage_, 2)) return;
    // Every entry of a table enters every coefficient, so a huge one drowns the others.
    const double rounding = 0x1p-48 * WidestRange(graph) * std::sqrt(graph.factors.size());
    const double upper = workspace_.job().board.upper();
    if (rounding > std::abs(upper - workspace_.job().board.objective().FloorUnder(upper))) return;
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
    if (implied.size() <= 2 * implied_ + stage_->graph.domains.size() / 4 ||
        !workspace_.HasTimeFor(*stage_, 2))
      return false;
    implied_ = implied.size();
    workspace_.ShrinkBy(*stage_, std::move(implied));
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
    while (!slice.Reached() && relaxation_->Advance(slice)) {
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
    if (reservation_)
      relaxation_ =
          CliqueRelaxation::Make(stage_->graph, workspace_.Floor(), job.query.settings.seed);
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

std::unique_ptr<Method> MakeCyclePursuit(Workspace& workspace) {
  return std::make_unique<CyclePursuit>(workspace);
}

std::unique_ptr<Method> MakeCliquePursuit(Workspace& workspace) {
  return std::make_unique<CliquePursuit>(workspace);
}

}  // namespace bracket
