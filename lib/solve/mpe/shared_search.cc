#include <utility>

#include "lib/solve/mpe/guided_search.h"
#include "lib/solve/mpe/method.h"
#include "lib/solve/shared_heuristic.h"

namespace bracket {
namespace {

class SharedSearch : public Method {
 public:
  SharedSearch(Workspace& workspace, std::shared_ptr<const Heuristic> shared)
      : workspace_(workspace), shared_(std::move(shared)) {}

  const char* name() const override { return "AND/OR search under the compiled tables"; }

  Report Run(const Stop& slice) override {
    if (!std::exchange(started_, true)) Start();
    if (search_ && !search_->Run(slice)) search_.reset();
    if (!search_) return {};
    const bool near = search_->Forecast() < 20 * workspace_.job().board.elapsed_seconds();
    return {near ? 2 : 0.1};
  }

 private:
  void Start() {
    const Evidence evidence = RenumberEvidence(*shared_, workspace_.job().query.evidence);
    if (!evidence.empty()) {
      auto tree = MiniBucketTree::Observe(shared_->tree, evidence, workspace_.job().resources);
      if (!tree.ok()) return;
      shared_ = std::make_shared<Heuristic>(shared_->order, std::move(*tree));
    }
    search_.emplace(workspace_, shared_,
                    [this](const Assignment& found) { workspace_.OfferOriginal(found); });
  }

  Workspace& workspace_;
  std::shared_ptr<const Heuristic> shared_;
  bool started_ = false;
  std::optional<GuidedSearch> search_;
};

}  // namespace

std::unique_ptr<Method> MakeSharedSearch(Workspace& workspace,
                                         std::shared_ptr<const Heuristic> shared) {
  return std::make_unique<SharedSearch>(workspace, std::move(shared));
}

}  // namespace bracket
