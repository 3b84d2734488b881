#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "lib/runtime/stop.h"
#include "lib/solve/answer.h"
#include "lib/solve/compiled_model.h"
#include "lib/solve/query.h"

namespace bracket {

// Many queries on one model that differ only in their evidence. Not thread-safe.
class CaseSolver {
 public:
  // `shared` is what to ask of every case, with any evidence that all have. Its limits hold for
  // each case. Errors are those of Solver::Create.
  static absl::StatusOr<std::unique_ptr<CaseSolver>> Create(
      std::shared_ptr<const CompiledModel> model, Query shared);

  // Compiles what pays for so many more cases.
  void Expect(int64_t cases, const Stop& stop);

  // The answer stays valid until the next call. A case that the model's cluster tree answers
  // allocates nothing, and its answer has no time. Errors are those of Solver.
  absl::StatusOr<const Answer*> Solve(const Evidence& evidence, const Stop& stop);

 private:
  CaseSolver(std::shared_ptr<const CompiledModel> model, Query shared)
      : model_(std::move(model)),
        query_(std::move(shared)),
        shared_observations_(query_.evidence.size()) {}

  bool SolveOnTree(const Evidence& evidence);

  const std::shared_ptr<const CompiledModel> model_;
  Query query_;  // with the current case's evidence after the shared
  const size_t shared_observations_;
  Answer from_tree_;
  absl::StatusOr<Answer> from_solver_;
};

}  // namespace bracket
