#include "lib/solve/solver.h"

#include "lib/solve/algorithms.h"
#include "lib/solve/board.h"
#include "lib/solve/cases/tree_cache.h"
#include "lib/solve/reserve_up_to.h"
#include "lib/solve/restate/rescale.h"
#include "lib/solve/restate/restate.h"
#include "lib/solve/validate.h"

namespace bracket {

absl::StatusOr<std::unique_ptr<Solver>> Solver::Create(std::shared_ptr<const CompiledModel> model,
                                                       Query query) {
  if (absl::Status status = Validate(model->definition(), query); !status.ok()) return status;
  std::function<void(Answer&)> translate;
  if (std::shared_ptr<const CompiledModel> rescaled = Rescaled(*model, query)) {
    translate = [model](Answer& answer) { Unscale(*model, answer); };
    model = std::move(rescaled);
  }
  return std::unique_ptr<Solver>(
      new Solver(std::move(model), std::move(query), std::move(translate)));
}

Solver::Solver(std::shared_ptr<const CompiledModel> model, Query query,
               std::function<void(Answer&)> translate)
    : model_(std::move(model)),
      query_(std::move(query)),
      board_(std::make_unique<Board>(Objective(*model_, query_), query_, std::move(translate))) {}

Solver::~Solver() = default;

absl::StatusOr<Answer> Solver::Run(const Stop& stop, std::function<void()> on_change) {
  const Limits& limits = query_.limits;
  Stop own_stop(stop, limits.seconds - board_->elapsed_seconds());
  TreeCache& trees = model_->trees();
  if (model_->options().long_lived) trees.Invest(query_, 1, own_stop);
  if (std::optional<Answer> answer = AnswerFromTree(own_stop.SecondsLeft()))
    return *std::move(answer);

  const Clock::time_point start = Clock::now();
  Workers workers(limits.threads);
  const auto memory = std::make_shared<MemoryBudget>(limits.memory_bytes, model_->options().memory);
  // A model that was loaded for this query alone counts against its limit.
  const int64_t model_bytes = model_->options().long_lived ? 0 : model_->Bytes();
  const Reservation for_model = ReserveUpTo(memory, std::min(model_bytes, memory->available() / 2));
  board_->Open(own_stop, std::move(on_change));
  board_->SetMethod(EntryOf(query_.settings.algorithm).name);

  const absl::StatusOr<StopReason> reason =
      RunQuery({*model_, query_, *board_, {own_stop, workers, memory}});
  if (!reason.ok() && !absl::IsCancelled(reason.status())) return reason.status();
  if (stop.Requested()) return board_->Close(StopReason::kCancelled);
  Answer answer = board_->Close(own_stop.Reached() || !reason.ok() ? StopReason::kTime : *reason);
  if (answer.outcome == Outcome::kSolved) trees.NoteSolve(query_, SecondsSince(start));
  return answer;
}

std::optional<Answer> Solver::AnswerFromTree(double seconds) const {
  Answer answer;
  if (!model_->trees().Solve(query_, seconds, answer)) return std::nullopt;
  answer.elapsed_seconds = board_->elapsed_seconds();
  return answer;
}

Answer Solver::Latest(bool detail) const { return board_->Read(detail); }

}  // namespace bracket
