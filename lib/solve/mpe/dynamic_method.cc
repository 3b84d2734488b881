#include <algorithm>

#include "lib/search/dynamic/dynamic_search.h"
#include "lib/solve/mpe/method.h"

namespace bracket {
namespace {

// Many models write hard constraints as large costs, which prune nothing until an assignment that
// avoids them all is known. So the search first looks only within a margin of the upper bound that
// is smaller than those costs, and widens it each time it finds nothing.
class DynamicMethod : public Method {
 public:
  explicit DynamicMethod(Workspace& workspace) : workspace_(workspace) {}

  const char* name() const override { return "dynamic branch and bound"; }

  Report Run(const Stop& slice) override {
    constexpr int64_t kManyNodes = 2500;
    if (std::shared_ptr<const Stage> newest = workspace_.stage();
        !search_ || WorthARestart(*newest)) {
      Restart(std::move(newest));
    }
    if (!search_) return {};
    const int64_t nodes_before = search_->nodes();
    DynamicSearch::Progress progress = DynamicSearch::Progress::kFound;
    bool gained = false;
    while (progress == DynamicSearch::Progress::kFound) {
      progress =
          search_->Run(std::max(floor_, workspace_.Target()), workspace_.Incumbent(*stage_), slice);
      if (progress == DynamicSearch::Progress::kFound)
        gained |= workspace_.Offer(*stage_, search_->found());
    }
    workspace_.job().board.AddNodes(search_->nodes() - nodes_before);
    const double upper = std::max(floor_, search_->LogUpper());
    workspace_.OfferUpper(upper);
    const bool feasible = workspace_.job().board.lower() > kLogZero;
    if (progress == DynamicSearch::Progress::kFinished) {
      // With no assignment known, a hard run or one of many suggests that there is none.
      const bool hopeless = !feasible && (search_->nodes() > kManyNodes || ++empty_runs_ > 4);
      margin_ = hopeless ? kInfinity : 8 * margin_;
      search_.reset();
    } else if (feasible && unbounded_) {
      search_.reset();  // its root has had no costs shifted
    }
    // It is the method most likely to find a first assignment.
    if (!feasible) return {3, upper};
    // The nodes that it has left may all be beaten by what it has just found.
    if (gained) return {2.5};
    // Within a gap that single entries exceed, propagation does the pruning, and the bound says
    // little about how near the end is.
    const Board& board = workspace_.job().board;
    const double gap = board.upper() - board.lower();
    return gap < widest_ / 8 && upper - board.lower() < 3 * gap ? Report{2.5} : Report{1, upper};
  }

 private:
  // A restart forgets which variables fail, so the new stage must be much smaller or tighter.
  bool WorthARestart(const Stage& newest) const {
    if (&newest == stage_.get()) return false;
    const double floor = std::max(floor_, workspace_.Target());
    return 2 * newest.entries < stage_->entries ||
           newest.sum_of_maxima - floor < 0.7 * (search_->LogUpper() - floor);
  }

  void Restart(std::shared_ptr<const Stage> stage) {
    const Job& job = workspace_.job();
    search_.reset();
    reservation_.reset();
    stage_ = std::move(stage);
    reservation_ = Reservation::Make(job.resources.memory, SoftPropagator::Bytes(stage_->graph));
    if (!reservation_ || !workspace_.HasTimeFor(*stage_, 4)) return;
    if (margin_ == 0) {
      widest_ = WidestRange(job.model.graph());
      margin_ = widest_ > 0 ? widest_ / 3 : kInfinity;
    }
    floor_ = job.board.upper() < kInfinity ? job.board.upper() - margin_ : kLogZero;
    unbounded_ = std::max(floor_, workspace_.Target()) == kLogZero;
    search_.emplace(stage_->graph, job.resources);
  }

  Workspace& workspace_;
  std::shared_ptr<const Stage> stage_;
  std::optional<Reservation> reservation_;
  std::optional<DynamicSearch> search_;
  double widest_ = 0;
  int empty_runs_ = 0;
  bool unbounded_ = false;
  double margin_ = 0;
  double floor_ = kLogZero;
};

}  // namespace

std::unique_ptr<Method> MakeDynamicSearch(Workspace& workspace) {
  return std::make_unique<DynamicMethod>(workspace);
}

}  // namespace bracket
