#include "lib/solve/sub_solve.h"

#include <mutex>
#include <utility>

#include "lib/solve/algorithms.h"

namespace bracket {

Answer SubSolve(const Job& job, const CompiledModel& model, Query query, double seconds,
                const SubListener& listener, const std::optional<Objective>& objective) {
  query.settings.seed = job.query.settings.seed;
  Board board(objective.value_or(model.graph()), query);
  std::mutex mutex;
  double lower = kLogZero;
  double upper = kInfinity;
  int64_t nodes = 0;
  const auto relay = [&] {
    const std::lock_guard lock(mutex);
    const bool risen = board.lower() > lower && listener.on_lower;
    const Answer now = board.Read(/*detail=*/risen);
    job.board.AddNodes(now.nodes - std::exchange(nodes, now.nodes));
    if (!now.method.empty()) job.board.SetMethod(now.method);
    if (risen) {
      lower = now.log_lower;
      listener.on_lower(lower, now.assignment);
    }
    if (now.log_upper < upper && listener.on_upper) {
      upper = now.log_upper;
      listener.on_upper(upper);
    }
  };
  Stop stop(job.resources.stop, seconds);
  board.Open(stop, relay);
  const absl::StatusOr<StopReason> reason =
      EntryOf(Algorithm::kAuto).RunnerFor(query)({model, query, board, job.resources.Until(stop)});
  relay();
  return board.Close(stop.Reached() ? StopReason::kTime : reason.value_or(StopReason::kMemory));
}

Answer SubSolve(const Job& job, FactorGraph graph, Query query, double seconds,
                const SubListener& listener) {
  const CompiledModel model(std::move(graph), {job.resources.memory, /*long_lived=*/false});
  return SubSolve(job, model, std::move(query), seconds, listener);
}

}  // namespace bracket
