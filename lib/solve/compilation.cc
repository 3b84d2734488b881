#include "lib/solve/compilation.h"

#include "absl/strings/str_cat.h"
#include "lib/model/sum_graph.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/named/max_heuristic.h"
#include "lib/solve/shared_heuristic.h"
#include "lib/solve/validate.h"

namespace bracket {

Compilation::Compilation(const CompiledModel& model, Query query, const Stop& stop)
    : model_(model),
      query_(std::move(query)),
      stop_(stop, query_.limits.seconds >= 0 ? query_.limits.seconds : 0),
      workers_(query_.limits.threads),
      resources_{
          stop_, workers_,
          std::make_shared<MemoryBudget>(query_.limits.memory_bytes, model.options().memory)} {}

HeuristicCache::Result Compilation::Run(bool grow) {
  if (query_.task == Task::kMmap || query_.task == Task::kMeu) {
    return absl::InvalidArgumentError("task: tables are compiled for mpe, pr and mar only");
  }
  if (absl::Status status = Validate(model_.definition(), query_); !status.ok()) return status;
  const AlgorithmEntry& entry = EntryOf(query_.settings.algorithm);
  if (entry.algorithm == Algorithm::kAuto) {
    HeuristicCache::Result first = SharedHeuristic(model_, query_.task, resources_);
    return first.ok() && grow ? Grow(std::move(*first)) : first;
  }
  if ((entry.settings & kCostShiftingBit) == 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("algorithm ", entry.name,
                     " keeps no tables between queries; auto, mbe-mm, aobb and aobf do"));
  }
  if (!query_.likelihoods.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("likelihoods: algorithm ", entry.name, " keeps no tables under them"));
  }
  std::vector<int>& order = query_.settings.order;
  if (!order.empty()) order = OrderWithHelpers(model_.definition(), order);
  HeuristicCache::Result heuristic = MaxHeuristic(model_, query_, resources_);
  if (!heuristic.ok() || query_.settings.lookahead.value_or(0) == 0) return heuristic;
  const auto lookahead = NamedLookahead(**heuristic, query_.settings, resources_);
  return lookahead.ok() ? heuristic : lookahead.status();
}

HeuristicCache::Result Compilation::Grow(std::shared_ptr<const Heuristic> heuristic) {
  constexpr double kGrowth = 8;
  // Beyond this, redoing the tables under evidence takes longer than most queries should.
  constexpr double kMostWork = 3e8;
  for (double work = 1e7; !heuristic->tree->plan().exact; work *= kGrowth) {
    const Clock::time_point start = Clock::now();
    HeuristicCache::Result larger =
        GrowSharedHeuristic(model_, query_.task, std::min(work, kMostWork), resources_);
    if (stop_.Requested()) return Stopped();
    if (!larger.ok()) break;
    if (*larger != nullptr) heuristic = std::move(*larger);
    if (work >= kMostWork || kGrowth * SecondsSince(start) > stop_.SecondsLeft()) break;
  }
  return heuristic;
}

HeuristicSummary Compilation::Summary(const Heuristic& heuristic) const {
  const bool shared = query_.settings.algorithm == Algorithm::kAuto;
  return model_.heuristics().Summarize(shared ? SharedKey(query_.task) : MaxHeuristicKey(query_),
                                       heuristic);
}

absl::Status Compilation::Explain(const absl::Status& status) const {
  if (!absl::IsCancelled(status) || stop_.Requested()) return status;
  return absl::DeadlineExceededError("the time limit came before the tables were complete");
}

}  // namespace bracket
