#include "lib/solve/sum/mode.h"

#include "lib/solve/algorithms.h"

namespace bracket {

Mode FindMode(const FactorGraph& graph, uint64_t seed, const Resources& resources) {
  const auto copy = Reservation::Make(resources.memory, static_cast<double>(graph.Bytes()));
  if (!copy) return {};
  const CompiledModel model(graph, {resources.memory, false});
  Query query{.task = Task::kMpe};
  query.settings.seed = seed;
  Board board(model.graph(), query);
  Stop stop(resources.stop, kInfinity);
  board.Open(stop, nullptr);
  RunAutoMpe({model, query, board, resources.Until(stop)}).IgnoreError();
  Answer answer = board.Close(StopReason::kTime);
  // A proof leaves the two bounds equal, to within the board's tolerance.
  return {std::move(answer.assignment), answer.log_upper + Board::Tolerance(answer.log_upper),
          answer.outcome != Outcome::kStopped};
}

}  // namespace bracket
