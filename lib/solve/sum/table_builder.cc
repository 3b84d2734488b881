#include "lib/solve/sum/table_builder.h"

#include <algorithm>

#include "lib/buckets/content_partition.h"
#include "lib/simplify/reindex.h"

namespace bracket {
namespace {

constexpr double kTuningCost = 3;          // of a later pass, in first passes
constexpr double kEntriesPerFactor = 150;  // what handling a table costs beyond its entries

constexpr double kLeastBytesPerFactor = 400;

double Overhead(const FactorGraph& graph) {
  return kEntriesPerFactor * static_cast<double>(graph.factors.size());
}

}  // namespace

std::unique_ptr<WmbTuner> TableBuilder::Start(const Recipe& recipe, double work,
                                              const Resources& resources) const {
  struct Ordered {
    FactorGraph graph;
    Reservation reservation;
  };
  auto reservation =
      Reservation::Make(resources.memory, static_cast<double>(form_->graph().Bytes()));
  // Even the narrowest plan has about a mini-bucket for every other factor.
  const double least_bytes =
      kLeastBytesPerFactor * static_cast<double>(form_->graph().factors.size());
  if (!reservation || resources.stop.Reached() ||
      least_bytes > static_cast<double>(resources.memory->available()))
    return nullptr;
  const auto ordered = std::make_shared<Ordered>(
      Ordered{Renumber(form_->graph(), recipe.order), std::move(*reservation)});
  const FactorGraph& graph = ordered->graph;
  const double bytes = static_cast<double>(resources.memory->available()) / 3;
  std::optional<MiniBucketPlan> plan = PlanWithinBudget(graph, work, bytes, resources.stop);
  if (!plan) return nullptr;
  if (recipe.by_content && !plan->exact) {
    // The same limit, read from the mini-buckets that it cut short.
    double entries = 1;
    for (const MiniBucket& node : plan->nodes) {
      if (node.factors.size() + node.children.size() > 1)
        entries = std::max(entries, TableSize(node.scope, graph.domains));
    }
    auto other = PlanByContent(graph, {.entries = entries}, Relaxation::kHolder, resources);
    if (other.ok() && other->work < 3 * plan->work && other->Bytes() < 1.2 * bytes)
      plan = std::move(*other);
  }
  auto tuner =
      WmbTuner::Create({ordered, &graph}, std::move(*plan), WmbTuner::Side::kUpper, resources);
  if (!tuner.ok() || !(*tuner)->Improve(resources)) return nullptr;
  form_->OfferUpper((*tuner)->log_bound());
  return std::move(*tuner);
}

void TableBuilder::HoldTrials(const std::vector<int>& order, double seconds,
                              const Resources& resources) {
  constexpr double kTrials = 4;
  const double work = seconds / kTrials / (2 + kTuningCost) / seconds_per_entry_;
  if (!champion_ || work < Overhead(form_->graph()) / 2) {
    champion_ = {order};
    return;
  }
  if (!greedy_) greedy_ = std::make_unique<OrderSearch>(form_->graph(), seed_, resources.stop);
  std::vector<Recipe> recipes = {*champion_, {champion_->order, !champion_->by_content}};
  for (std::vector<int>& other :
       std::vector<std::vector<int>>{order, greedy_->FreshGreedyOrder(resources.stop)}) {
    if (other.size() == order.size() && other != champion_->order)
      recipes.push_back({std::move(other), champion_->by_content});
  }
  std::vector<double> bounds(recipes.size(), kInfinity);
  resources.workers.ParallelFor(std::ssize(recipes), [&](int64_t i) {
    const std::unique_ptr<WmbTuner> tuner = Start(recipes[i], work, resources);
    if (tuner && tuner->Improve(resources)) bounds[i] = tuner->log_bound();
  });
  champion_ = std::move(recipes[std::min_element(bounds.begin(), bounds.end()) - bounds.begin()]);
}

bool TableBuilder::Tune(WmbTuner& tuner, const Stop& round, const Resources& resources) {
  const double work = tuner.tree()->plan().work + Overhead(form_->graph());
  std::vector<double> bounds = {tuner.log_bound()};
  while (!tuner.converged() && round.SecondsLeft() > kTuningCost * seconds_per_entry_ * work) {
    const Clock::time_point start = Clock::now();
    if (!tuner.Improve(resources)) return false;
    seconds_per_entry_ = (seconds_per_entry_ + SecondsSince(start) / kTuningCost / work) / 2;
    bounds.push_back(tuner.log_bound());
    form_->OfferUpper(tuner.log_bound());
  }
  // Twice the passes cost as much as tables of twice the size, which close about a tenth of the
  // gap.
  if (bounds.size() >= 4 && form_->lower() != kLogZero) {
    const double gain =
        (bounds[bounds.size() / 2 - 1] - bounds.back()) / (bounds.back() - form_->lower());
    passes_ = std::clamp(static_cast<double>(bounds.size()) * (gain > 0.15   ? 1.6
                                                               : gain < 0.07 ? 0.6
                                                                             : 1),
                         5.0, 48.0);
  }
  return true;
}

TableBuilder::Tables TableBuilder::Build(const std::vector<int>& order, double seconds,
                                         const Resources& resources) {
  constexpr double kTrialShare = 0.2;
  const Stop round(resources.stop, seconds);
  HoldTrials(order, kTrialShare * seconds, resources);
  const double work =
      std::max(round.SecondsLeft(), seconds / 2) / (kTuningCost * passes_) / seconds_per_entry_;
  const std::unique_ptr<WmbTuner> tuner = Start(*champion_, work, resources);
  if (!tuner || !Tune(*tuner, round, resources) || tuner->log_bound() == kLogZero) return {};
  return {champion_->order, tuner->tree()};
}

}  // namespace bracket
