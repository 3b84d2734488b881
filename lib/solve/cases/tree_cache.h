#pragma once

#include <optional>

#include "lib/solve/answer.h"
#include "lib/solve/compiled_model.h"
#include "lib/solve/query.h"

namespace bracket {

// The cluster tree that a small or medium model keeps for its queries. Thread-safe.
class TreeCache {
 public:
  explicit TreeCache(const CompiledModel& /*model*/) {}

  // As Solver::AnswerAtOnce. `query` is valid.
  std::optional<Answer> AnswerAtOnce(const Query& /*query*/) { return std::nullopt; }
};

}  // namespace bracket
