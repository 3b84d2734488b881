#include "lib/solve/cases/case_solver.h"

#include "lib/solve/solver.h"
#include "lib/solve/validate.h"

namespace bracket {

absl::StatusOr<std::unique_ptr<CaseSolver>> CaseSolver::Create(
    std::shared_ptr<const CompiledModel> model, Query shared) {
  if (absl::Status status = Validate(model->definition(), shared); !status.ok()) return status;
  return std::unique_ptr<CaseSolver>(new CaseSolver(std::move(model), std::move(shared)));
}

void CaseSolver::Expect(int64_t, const Stop&) {}

absl::StatusOr<const Answer*> CaseSolver::Solve(const Evidence& evidence, const Stop& stop) {
  Query query = shared_;
  query.evidence.insert(query.evidence.end(), evidence.begin(), evidence.end());
  const auto solver = Solver::Create(model_, std::move(query));
  if (!solver.ok()) return solver.status();
  absl::StatusOr<Answer> answer = (*solver)->Run(stop);
  if (!answer.ok()) return answer.status();
  answer_ = *std::move(answer);
  return &answer_;
}

}  // namespace bracket
