// The methods that only look for better assignments.

#include <algorithm>
#include <utility>

#include "lib/search/annealer.h"
#include "lib/search/neighbourhood_search.h"
#include "lib/solve/mpe/method.h"

namespace bracket {
namespace {

// Runs a `Search` on the newest stage. Its promise fades with the time since it last gained.
template <typename Search>
class PrimalMethod : public Method {
 public:
  PrimalMethod(Workspace& workspace, uint64_t seed) : workspace_(workspace), seed_(seed) {}

  Report Run(const Stop& slice) final {
    const Clock::time_point start = Clock::now();
    if (std::shared_ptr<const Stage> newest = workspace_.stage();
        Supersedes(*newest, stage_.get())) {
      search_.reset();
      reservation_.reset();
      stage_ = std::move(newest);
      reservation_ =
          Reservation::Make(workspace_.job().resources.memory, Search::Bytes(stage_->graph));
      if (reservation_ && workspace_.HasTimeFor(*stage_, 0.3))
        search_.emplace(stage_->graph, ++seed_);
    }
    if (!search_) return {};
    const bool gained = Improve(*search_, *stage_, slice);
    seconds_ += SecondsSince(start);
    if (gained) seconds_at_gain_ = seconds_;
    constexpr double kGraceSeconds = 1e-3;
    const double recency = (seconds_at_gain_ + kGraceSeconds) / (seconds_ + kGraceSeconds);
    return {std::max(0.12, 0.6 * recency)};
  }

 protected:
  // Returns whether it found the best assignment so far.
  virtual bool Improve(Search& search, const Stage& stage, const Stop& slice) = 0;

  Workspace& workspace_;

 private:
  uint64_t seed_;
  std::shared_ptr<const Stage> stage_;
  std::optional<Reservation> reservation_;
  std::optional<Search> search_;
  double seconds_ = 0;
  double seconds_at_gain_ = 0;
};

class Annealing : public PrimalMethod<Annealer> {
 public:
  using PrimalMethod::PrimalMethod;

  const char* name() const override { return "annealing"; }

 private:
  bool Improve(Annealer& annealer, const Stage& stage, const Stop& slice) override {
    bool gained = false;
    if (!std::exchange(started_, true)) {
      const Stop& end = workspace_.job().resources.stop;
      gained = workspace_.Offer(stage, annealer.Climb(workspace_.Incumbent(stage), end));
    }
    while (!slice.Reached() && annealer.Anneal(workspace_.Incumbent(stage), slice)) {
      gained |= workspace_.Offer(stage, annealer.assignment());
    }
    return gained;
  }

  bool started_ = false;
};

class Neighbourhoods : public PrimalMethod<NeighbourhoodSearch> {
 public:
  using PrimalMethod::PrimalMethod;

  const char* name() const override { return "neighbourhood search"; }

 private:
  bool Improve(NeighbourhoodSearch& search, const Stage& stage, const Stop& slice) override {
    Assignment start = workspace_.Incumbent(stage);
    // Where a state was deleted or none is known yet, it goes on from its own last one.
    own_.resize(start.size());
    for (size_t variable = 0; variable < start.size(); ++variable) {
      const bool usable = own_[variable] < stage.graph.domains[variable];
      own_[variable] = start[variable] >= 0 ? start[variable] : usable ? own_[variable] : 0;
    }
    do {
      search.Step(own_, workspace_.job().resources);
    } while (!slice.Reached());
    return workspace_.Offer(stage, own_);
  }

  Assignment own_;
};

}  // namespace

std::unique_ptr<Method> MakeAnnealing(Workspace& workspace, uint64_t seed) {
  return std::make_unique<Annealing>(workspace, seed);
}

std::unique_ptr<Method> MakeNeighbourhoods(Workspace& workspace, uint64_t seed) {
  return std::make_unique<Neighbourhoods>(workspace, seed);
}

}  // namespace bracket
