#include "lib/solve/cases/case_solver.h"

#include <algorithm>

#include "lib/solve/cases/tree_cache.h"
#include "lib/solve/solver.h"
#include "lib/solve/validate.h"

namespace bracket {

absl::StatusOr<std::unique_ptr<CaseSolver>> CaseSolver::Create(
    std::shared_ptr<const CompiledModel> model, Query shared) {
  // A query has to fix the decisions, which here the cases may do.
  Query typical = shared;
  for (const Decision& decision : model->definition().decisions) {
    const auto fixes = [&](const Observation& seen) { return seen.variable == decision.variable; };
    if (std::none_of(shared.evidence.begin(), shared.evidence.end(), fixes))
      typical.evidence.push_back({decision.variable, 0});
  }
  if (absl::Status status = Validate(model->definition(), typical); !status.ok()) return status;
  return std::unique_ptr<CaseSolver>(new CaseSolver(std::move(model), std::move(shared)));
}

void CaseSolver::Expect(int64_t cases, const Stop& stop) {
  if (!model_->definition().decisions.empty()) return;  // see SolveOnTree
  model_->trees().Invest(query_, static_cast<double>(cases), stop);
}

bool CaseSolver::SolveOnTree(const Evidence& evidence) {
  const Model& model = model_->definition();
  const auto exists = [&](const Observation& seen) {
    return seen.variable >= 0 && seen.variable < model.variable_count() && seen.state >= 0 &&
           seen.state < model.domains[seen.variable];
  };
  if (!model.decisions.empty() || !std::all_of(evidence.begin(), evidence.end(), exists))
    return false;
  if (!model_->trees().Solve(query_, query_.limits.seconds, from_tree_)) return false;
  if (from_tree_.outcome != Outcome::kImpossible) return true;
  // Evidence that contradicts itself is an error instead.
  Query checked = query_;
  return Validate(model, checked).ok();
}

absl::StatusOr<const Answer*> CaseSolver::Solve(const Evidence& evidence, const Stop& stop) {
  query_.evidence.resize(shared_observations_);
  query_.evidence.insert(query_.evidence.end(), evidence.begin(), evidence.end());
  if (SolveOnTree(evidence)) return &from_tree_;
  const auto solver = Solver::Create(model_, query_);
  if (!solver.ok()) return solver.status();
  from_solver_ = (*solver)->Run(stop);
  if (!from_solver_.ok()) return from_solver_.status();
  return &*from_solver_;
}

}  // namespace bracket
