#include "lib/solve/mpe/guided_search.h"

#include "lib/simplify/reindex.h"

namespace bracket {

GuidedSearch::GuidedSearch(Workspace& workspace, std::shared_ptr<const Heuristic> heuristic,
                           std::function<void(const Assignment&)> offer)
    : workspace_(workspace),
      heuristic_(std::move(heuristic)),
      offer_(std::move(offer)),
      tuner_(heuristic_->guide, std::nullopt, 0, workspace.job().resources),
      upper_(heuristic_->tree->LogBound()) {
  offer_(Unnumber(heuristic_->tree->Decode(), heuristic_->order));
  workspace_.OfferUpper(heuristic_->tree->plan().exact ? kLogZero : upper_);
}

bool GuidedSearch::Run(const Stop& slice) {
  const Resources& resources = workspace_.job().resources;
  if (slice.Reached()) return true;
  if (!search_) {
    // The search's own arrays are of about the size of the plan.
    const MiniBucketPlan& plan = heuristic_->tree->plan();
    reservation_ = Reservation::Make(
        resources.memory, (600 + 24.0 * plan.width) * static_cast<double>(plan.nodes.size()));
    if (!reservation_) return false;
    search_.emplace(heuristic_->guide.Space(), resources.memory, kInfinity);
  }
  const Clock::time_point start = Clock::now();
  const int64_t nodes_before = search_->nodes();
  SearchProgress progress = SearchProgress::kFinished;
  while (progress == SearchProgress::kFinished && upper_ > workspace_.Target() &&
         !slice.Reached()) {
    if (!running_) {
      search_->Start(deepening_.NextFloor(upper_, workspace_.Target()));
      work_before_run_ = search_->work();
    }
    search_->RaiseFloor(workspace_.Target());
    progress = tuner_.Run(*search_, slice);
    running_ = progress != SearchProgress::kFinished;
    const std::vector<Assignment> found = search_->Assignments();
    for (const Assignment& assignment : found) offer_(Unnumber(assignment, heuristic_->order));
    upper_ = std::min(upper_, search_->LogUpper());
    if (!running_ && !found.empty()) upper_ = kLogZero;  // nothing beats what it has offered
    workspace_.OfferUpper(upper_);
    if (!running_) deepening_.Finished(search_->work() - work_before_run_);
  }
  workspace_.job().board.AddNodes(search_->nodes() - nodes_before);
  seconds_ += SecondsSince(start);
  return progress != SearchProgress::kOutOfMemory && upper_ > workspace_.Target();
}

double GuidedSearch::Forecast() const {
  if (!search_ || search_->work() == 0) return kInfinity;
  const double work = deepening_.Forecast(upper_, workspace_.Target());
  // A run that has outlasted its forecast may last as long again.
  return std::max(work, search_->work() - work_before_run_) * seconds_ / search_->work();
}

}  // namespace bracket
