#pragma once

#include <functional>
#include <memory>

#include "lib/solve/solver.h"

namespace bracket::test {

// Of a Model or a FactorGraph.
template <typename Source = FactorGraph>
std::shared_ptr<const CompiledModel> Compiled(Source source, bool long_lived = true) {
  return std::make_shared<CompiledModel>(
      std::move(source),
      CompiledModel::Options{std::make_shared<MemoryBudget>(int64_t{4} << 30), long_lived,
                             /*cluster_tree=*/false});
}

// Calls `check` on every update, the last included, and returns that. Bounds must never loosen.
Answer Follow(const std::shared_ptr<const CompiledModel>& model, const Query& query,
              const std::function<void(const Answer&)>& check);

// Solves the query and fails the test unless every update, the last included, agrees with
// enumeration: bounds that hold and never loosen, assignments worth their bound, estimates inside
// their intervals, and an outcome that is earned. Returns the last answer.
Answer CheckedSolve(const std::shared_ptr<const CompiledModel>& model, const Query& query);

// Solved, or proved impossible.
inline bool Finished(const Answer& answer) {
  return answer.outcome == Outcome::kSolved || answer.outcome == Outcome::kImpossible;
}

}  // namespace bracket::test
