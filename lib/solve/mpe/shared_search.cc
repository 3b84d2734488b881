#include "lib/solve/mpe/guided_search.h"
#include "lib/solve/mpe/method.h"
#include "lib/solve/shared_heuristic.h"

namespace bracket {
namespace {

class SharedSearch : public Method {
 public:
  SharedSearch(Workspace& workspace, std::shared_ptr<const Heuristic> shared)
      : workspace_(workspace),
        shared_(std::move(shared)),
        evidence_(RenumberEvidence(*shared_, workspace.job().query.evidence)),
        work_(shared_->tree->WorkToObserve(evidence_)) {}

  const char* name() const override { return "AND/OR search under the compiled tables"; }

  Report Run(const Stop& slice) override {
    const Job& job = workspace_.job();
    InvestInSharedHeuristic(job);
    if (!started_) {
      // It waits until the query has taken about as long as updating the tables would.
      constexpr double kWorkPerSecond = 1e9;
      if (work_ > kWorkPerSecond * (job.board.elapsed_seconds() + 1e-3)) return {0.3};
      started_ = true;
      Start();
    }
    if (search_ && !search_->Run(slice)) search_.reset();
    if (!search_) return {0.01};
    const bool near = search_->Forecast() < 20 * job.board.elapsed_seconds();
    return {near ? 2 : 0.1};
  }

 private:
  void Start() {
    if (!evidence_.empty()) {
      auto tree = MiniBucketTree::Observe(shared_->tree, evidence_, workspace_.job().resources);
      if (!tree.ok()) return;
      shared_ = std::make_shared<Heuristic>(shared_->order, std::move(*tree));
    }
    search_.emplace(workspace_, shared_,
                    [this](const Assignment& found) { workspace_.OfferOriginal(found); });
  }

  Workspace& workspace_;
  std::shared_ptr<const Heuristic> shared_;
  const Evidence evidence_;
  const double work_;
  bool started_ = false;
  std::optional<GuidedSearch> search_;
};

}  // namespace

std::unique_ptr<Method> MakeSharedSearch(Workspace& workspace,
                                         std::shared_ptr<const Heuristic> shared) {
  return std::make_unique<SharedSearch>(workspace, std::move(shared));
}

}  // namespace bracket
