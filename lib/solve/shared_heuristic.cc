#include "lib/solve/shared_heuristic.h"

#include <algorithm>

#include "lib/order/order_search.h"
#include "lib/simplify/reindex.h"

namespace bracket {
namespace {

constexpr double kFirstWork = 1e6;

HeuristicCache::Result BuildShared(const CompiledModel& model, Task task, double work,
                                   const Resources& resources) {
  std::vector<int> order = SharedOrder(model, work / 2, resources.stop).variables;
  const auto graph = std::make_shared<FactorGraph>(Renumber(model.GraphToBound(task), order));
  // What is kept must leave room for queries, which also copy the tables that evidence changes.
  const double bytes = static_cast<double>(resources.memory->available()) / 4;
  std::optional<MiniBucketPlan> plan = PlanWithinBudget(*graph, work, bytes, resources.stop);
  if (!plan) return Stopped();
  auto tree = MiniBucketTree::Build(graph, std::move(*plan),
                                    task == Task::kMpe ? Relaxation::kMax : Relaxation::kHolder,
                                    true, resources);
  if (!tree.ok()) return tree.status();
  return std::make_shared<const Heuristic>(std::move(order), std::move(*tree));
}

std::shared_ptr<const Heuristic> OfferBoundOf(const HeuristicCache::Result& heuristic,
                                              const Job& job) {
  if (!heuristic.ok()) return nullptr;
  job.board.SetMethod("compiled tables");
  job.board.OfferUpper((*heuristic)->tree->LogBound() + LogLargestWeight(job.query.likelihoods));
  return *heuristic;
}

}  // namespace

HeuristicCache::Key SharedKey(Task task) { return {task == Task::kMpe ? Task::kMpe : Task::kPr}; }

HeuristicCache::Result SharedHeuristic(const CompiledModel& model, Task task,
                                       const Resources& resources) {
  return model.heuristics().Get(SharedKey(task), resources.stop,
                                [&] { return BuildShared(model, task, kFirstWork, resources); });
}

std::shared_ptr<const Heuristic> UseSharedHeuristic(const Job& job) {
  if (!job.model.options().long_lived) return nullptr;
  return OfferBoundOf(SharedHeuristic(job.model, job.query.task, job.resources), job);
}

std::shared_ptr<const Heuristic> UseKeptHeuristic(const Job& job) {
  if (!job.model.options().long_lived) return nullptr;
  const auto decline = []() -> HeuristicCache::Result { return Stopped(); };
  return OfferBoundOf(
      job.model.heuristics().Get(SharedKey(job.query.task), Stop(job.resources.stop, 0), decline),
      job);
}

void InvestInSharedHeuristic(const Job& job) {
  constexpr double kWorkPerSecond = 1e7;  // a few percent of the time
  const double work = kWorkPerSecond * job.board.elapsed_seconds();
  if (!job.model.options().long_lived || work < 2 * kFirstWork) return;
  GrowSharedHeuristic(job.model, job.query.task, work, job.resources).IgnoreError();
}

HeuristicCache::Result GrowSharedHeuristic(const CompiledModel& model, Task task, double work,
                                           const Resources& resources) {
  return model.heuristics().Grow(SharedKey(task), work,
                                 [&] { return BuildShared(model, task, work, resources); });
}

Evidence RenumberEvidence(const Heuristic& heuristic, Evidence evidence) {
  const std::vector<int> positions = PositionsOf(heuristic.order);
  for (Observation& observation : evidence) observation.variable = positions[observation.variable];
  return evidence;
}

Order SharedOrder(const CompiledModel& model, double steps, const Stop& stop) {
  const std::optional<Order> known = model.heuristics().order();
  if (known && steps == 0) return *known;
  OrderSearch search(model.graph(), static_cast<uint64_t>(steps), stop);
  if (known) search.Offer(known->variables);
  search.Improve(std::min(steps, search.best().total_size), stop);
  if (!stop.Reached()) model.heuristics().OfferOrder(search.best());
  return search.best();
}

}  // namespace bracket
