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
    constexpr int64_t kFewNodes = 300;
    std::shared_ptr<const Stage> newest = workspace_.stage();
    if (!search_ || Supersedes(*newest, stage_.get()) || (newest != stage_ && search_->nodes() < kFewNodes)) {
      Restart(std::move(newest));
    }
    if (!search_) return {};
    const int64_t nodes_before = search_->nodes();
    DynamicSearch::Progress progress = DynamicSearch::Progress::kFound;
    while (progress == DynamicSearch::Progress::kFound) {
      progress = search_->Run(std::max(floor_, workspace_.Target()), workspace_.Incumbent(*stage_), slice);
      if (progress == DynamicSearch::Progress::kFound) workspace_.Offer(*stage_, search_->found());
    }
    workspace_.job().board.AddNodes(search_->nodes() - nodes_before);
    const double upper = std::max(floor_, search_->LogUpper());
    workspace_.OfferUpper(upper);
    if (progress == DynamicSearch::Progress::kFinished) {
      search_.reset();
      // No assignment can cost more than every factor's widest range.
      margin_ = margin_ > widest_ * static_cast<double>(workspace_.job().model.graph().factors.size()) ? kInfinity : 8 * margin_;
    }
    return {1, upper};
  }

 private:
  void Restart(std::shared_ptr<const Stage> stage) {
    const Job& job = workspace_.job();
    search_.reset();
    reservation_.reset();
    stage_ = std::move(stage);
    reservation_ = Reservation::Make(job.resources.memory, SoftPropagator::Bytes(stage_->graph));
    if (!reservation_) return;
    if (margin_ == 0) {
  widest_ = WidestRange(job.model.graph());
  margin_ = widest_ > 0 ? widest_ / 3 : kInfinity;
}
    floor_ = job.board.upper() < kInfinity ? job.board.upper() - margin_ : kLogZero;
    search_.emplace(stage_->graph, job.resources);
  }

  Workspace& workspace_;
  std::shared_ptr<const Stage> stage_;
  std::optional<Reservation> reservation_;
  std::optional<DynamicSearch> search_;
  double widest_ = 0;
  double margin_ = 0;
  double floor_ = kLogZero;
};

}  // namespace

std::unique_ptr<Method> MakeDynamicSearch(Workspace& workspace) {
  return std::make_unique<DynamicMethod>(workspace);
}

}  // namespace bracket
