#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "lib/runtime/stop.h"
#include "lib/solve/answer.h"
#include "lib/solve/compiled_model.h"
#include "lib/solve/query.h"

namespace bracket {

class Board;

// One query on one model, which it keeps alive.
class Solver {
 public:
  // Checks the query and starts its clock, and does no other work. INVALID_ARGUMENT names the
  // field, its value and the rule.
  static absl::StatusOr<std::unique_ptr<Solver>> Create(std::shared_ptr<const CompiledModel> model,
                                                        Query query);
  ~Solver();

  // Solves on this thread and up to limits.threads - 1 others. It may be called again
  // after it has returned, and then starts over with the bounds that it had. Reaching a limit or
  // `stop` is an answer. The only error is RESOURCE_EXHAUSTED, with the bytes needed, from a named
  // algorithm that cannot fit; it comes before any call of `on_change`.
  //
  // `on_change` is called, on any of those threads and with no lock held, when Latest() has
  // improved. It may be called thousands of times a second and must not block. The outcome stays
  // kRunning during those calls; the last answer is the one returned.
  absl::StatusOr<Answer> Run(const Stop& stop, std::function<void()> on_change = nullptr);

  // In place of Run: the exact answer, if the model has a compiled cluster tree that gives it in
  // about a millisecond or less. Otherwise empty, at once, and Run may follow.
  std::optional<Answer> AnswerAtOnce() const { return AnswerFromTree(0); }

  // Thread-safe. Without `detail`, the assignment and the marginals are left out, and the cost does
  // not depend on the model.
  Answer Latest(bool detail = true) const;

 private:
  Solver(std::shared_ptr<const CompiledModel> model, Query query,
         std::function<void(Answer&)> translate);
  std::optional<Answer> AnswerFromTree(double seconds) const;

  const std::shared_ptr<const CompiledModel> model_;
  const Query query_;
  const std::unique_ptr<Board> board_;
};

}  // namespace bracket
