#pragma once

#include <memory>

#include "lib/solve/solver.h"

namespace bracket::test {

std::shared_ptr<const CompiledModel> Compiled(FactorGraph graph, bool long_lived = true);

// Solves the query and fails the test unless every update, the last included, agrees with
// enumeration: bounds that hold and never loosen, assignments worth their bound, estimates inside
// their intervals, and an outcome that is earned. Returns the last answer.
Answer CheckedSolve(const std::shared_ptr<const CompiledModel>& model, const Query& query);

// Solved, or proved impossible.
inline bool Finished(const Answer& answer) {
  return answer.outcome == Outcome::kSolved || answer.outcome == Outcome::kImpossible;
}

}  // namespace bracket::test
