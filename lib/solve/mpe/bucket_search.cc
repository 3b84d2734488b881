#include <algorithm>
#include <atomic>

#include "lib/order/order_search.h"

#include "lib/simplify/reindex.h"
#include "lib/solve/heuristic_cache.h"
#include "lib/solve/mpe/guided_search.h"
#include "lib/solve/mpe/method.h"

namespace bracket {
namespace {

class BucketSearch : public Method {
 public:
  explicit BucketSearch(Workspace& workspace)
      : workspace_(workspace), known_order_(workspace.job().model.heuristics().search_order()) {}

  const char* name() const override { return "mini-buckets and AND/OR search"; }
  bool WantsHelp() const override { return building_; }

  Report Run(const Stop& slice) override {
    if (!search_ && !workspace_.HasTimeFor(*workspace_.stage(), 8)) return {};
    if (std::shared_ptr<const Stage> newest = workspace_.stage();
        Supersedes(*newest, stage_.get()) && workspace_.HasTimeFor(*newest, 8)) {
      work_ = std::max(work_ / 64, 8 * static_cast<double>(newest->entries));
      Adopt(std::move(newest));
    }
    if (!stage_) return {};
    if (ShouldBuild()) Build();
    if (search_ && !search_->Run(slice)) {
      upper_ = std::min(upper_, search_->log_upper());
      search_.reset();
    }
    if (search_) upper_ = std::min(upper_, search_->log_upper());
    if (!search_ && !ShouldBuild()) return {};
    const double exact = orders_->best().total_size * kSecondsPerEntry;
    const double forecast = std::min(exact, search_ ? search_->Forecast() : kInfinity);
    const bool near = forecast < 20 * workspace_.job().board.elapsed_seconds() + 0.05;
    return near ? Report{3} : Report{1, upper_};
  }

 private:
  void Adopt(std::shared_ptr<const Stage> stage) {
    const Job& job = workspace_.job();
    search_.reset();
    stage_ = std::move(stage);
    orders_.reset();
    reservation_.reset();
    // For the order search, and the renumbered copy with its plans.
    reservation_ =
        Reservation::Make(job.resources.memory, 3.0 * static_cast<double>(stage_->graph.Bytes()));
    if (reservation_) orders_.emplace(stage_->graph, job.query.settings.seed, job.resources.stop);
    largest_ = !reservation_;
    if (orders_ && !known_order_.empty()) OfferKnownOrder();
  }

  // The variables that it lacks are tried both first and last.
  void OfferKnownOrder() {
    const std::vector<int> behind = stage_->ModelVariables();
    std::vector<int> places(workspace_.job().model.graph().domains.size(), -1);
    for (int place = 0; place < known_order_.size(); ++place) places[known_order_[place]] = place;
    std::vector<int> order = orders_->best().variables;
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return places[behind[a]] < places[behind[b]]; });
    orders_->Offer(order);
    const auto known = std::find_if(order.begin(), order.end(),
                                    [&](int variable) { return places[behind[variable]] >= 0; });
    std::rotate(order.begin(), known, order.end());
    orders_->Offer(std::move(order));
  }

  // For the next stage. The next query gets it too, unless this stage is too small a part to help.
  void KeepOrder(const std::vector<int>& order) {
    const std::vector<int> behind = stage_->ModelVariables();
    known_order_.clear();
    for (const int variable : order) known_order_.push_back(behind[variable]);
    most_variables_ = std::max(most_variables_, order.size());
    if (10 * order.size() > 9 * most_variables_)
      workspace_.job().model.heuristics().SetSearchOrder(known_order_);
  }

  // Whether larger tables are likely to finish sooner than the search under these.
  bool ShouldBuild() const {
    if (largest_) return false;
    if (!search_) return true;
    const double next = kGrowth * build_seconds_;
    // With large domains the tables stay the same for some rounds, and then leap. A build cannot
    // pause, so that has to be earned, the more so while another method has the better bound.
    if (work_ > 8 * kGrowth * built_work_) {
      const double leap = work_ * kSecondsPerEntry / 2;
      const Board& board = workspace_.job().board;
      const bool lags = upper_ - board.lower() > 1.1 * (board.upper() - board.lower());
      if (search_->seconds() < (lags ? leap : leap / 3)) return false;
    }
    return search_->seconds() > build_seconds_ / 4 && search_->Forecast() > 3 * next &&
           2 * next < workspace_.job().resources.stop.SecondsLeft();
  }

  void Build() {
    const Resources& resources = workspace_.job().resources;
    const Clock::time_point start = Clock::now();
    search_.reset();
    if (std::shared_ptr<const Stage> newest = workspace_.stage();
        newest != stage_ && work_ < kMostOrderSteps) {
      Adopt(std::move(newest));
    }
    if (!orders_) return;
    orders_->Improve(std::min({2 * work_, orders_->best().total_size / 4, kMostOrderSteps}),
                     resources.stop);
    const Order order = orders_->best();
    KeepOrder(order.variables);
    auto graph = std::make_shared<const FactorGraph>(Renumber(stage_->graph, order.variables));
    const double bytes = 0.6 * static_cast<double>(resources.memory->available());
    const double work = order.total_size < 2 * kGrowth * work_ ? order.total_size : work_;
    std::optional<MiniBucketPlan> plan = PlanWithinBudget(*graph, work, bytes, resources.stop);
    if (!plan) return;
    largest_ = 2 * plan->Bytes() > bytes;

    built_work_ = plan->work;
    building_ = plan->work > 3e6;
    auto tree = MiniBucketTree::Build(graph, std::move(*plan), Relaxation::kMax, true, resources);
    building_ = false;
    if (!tree.ok()) {
      largest_ = true;
      return;
    }
    search_.emplace(workspace_, std::make_shared<Heuristic>(order.variables, std::move(*tree)),
                    [this](const Assignment& found) { workspace_.Offer(*stage_, found); });
    build_seconds_ = SecondsSince(start);
    work_ *= kGrowth;
  }

  static constexpr double kGrowth = 4;
  static constexpr double kMostOrderSteps = 5e7;  // in one round
  static constexpr double kSecondsPerEntry = 1.5e-9;

  Workspace& workspace_;
  std::vector<int> known_order_;  // of the model's variables
  size_t most_variables_ = 0;
  std::shared_ptr<const Stage> stage_;
  std::optional<Reservation> reservation_;
  std::optional<OrderSearch> orders_;
  std::optional<GuidedSearch> search_;
  double work_ = 0;  // of the next tables
  double built_work_ = 0;
  double build_seconds_ = 0;
  double upper_ = kInfinity;
  bool largest_ = false;  // memory allows no larger tables
  std::atomic<bool> building_ = false;
};

}  // namespace

std::unique_ptr<Method> MakeBucketSearch(Workspace& workspace) {
  return std::make_unique<BucketSearch>(workspace);
}

}  // namespace bracket
