#include "lib/solve/mmap/tables.h"

#include "lib/simplify/reindex.h"

namespace bracket {

absl::StatusOr<MixedTables> MixedTables::Build(const MixedProblem& problem, std::vector<int> order,
                                               Planner planner, Relaxation relaxation) {
  const auto graph = std::make_shared<const FactorGraph>(Renumber(problem.graph(), order));
  absl::StatusOr<MiniBucketPlan> plan = planner(*graph);
  if (!plan.ok()) return plan.status();
  std::vector<bool> maximised;
  maximised.reserve(order.size());
  for (const int variable : order) maximised.push_back(problem.maximised()[variable]);
  auto tree =
      MiniBucketTree::Build(graph, std::move(*plan), relaxation, relaxation == Relaxation::kHolder,
                            problem.job().resources, maximised);
  if (!tree.ok()) return tree.status();
  problem.OfferUpper((*tree)->LogBound());
  return MixedTables{std::move(order), std::move(*tree)};
}

Assignment MixedTables::Decode(const MixedProblem& problem, bool exact) const {
  Assignment assignment = Unnumber(tree->Decode(), order);
  problem.Offer(assignment, exact ? tree->LogBound() : problem.graph().LogWeight(assignment));
  return assignment;
}

std::unique_ptr<ConditionalSums> MixedTables::MakeSums(const MixedProblem& problem,
                                                       const Order& conditional) const {
  if (conditional.total_size > kWidestConditionalSum) return nullptr;
  const std::vector<int> positions = PositionsOf(order);
  std::vector<int> summed = SummedIn(conditional.variables, problem);
  for (int& variable : summed) variable = positions[variable];
  return ConditionalSums::Make(tree->graph(), summed, problem.job().resources);
}

std::vector<int> SummedIn(const std::vector<int>& order, const MixedProblem& problem) {
  std::vector<int> summed = order;
  std::erase_if(summed, [&](int variable) { return problem.maximised()[variable]; });
  return summed;
}

}  // namespace bracket
