#include "server/solve_call.h"

#include <cmath>
#include <optional>

#include "lib/runtime/status.h"
#include "lib/solve/solver.h"
#include "server/errors.h"
#include "server/responses.h"
#include "server/update_stream.h"

namespace bracket::server {
namespace {

bool HasBound(const Answer& answer) {
  return answer.log_upper < kInfinity || std::isfinite(answer.log_lower) ||
         std::isfinite(answer.utility_lower) || std::isfinite(answer.utility_upper);
}

// The last answer of a query that ended in the queue.
Answer CutShort(Answer latest, StopReason reason, double seconds) {
  latest.outcome = Outcome::kStopped;
  latest.stop_reason = reason;
  latest.elapsed_seconds = seconds;
  return latest;
}

}  // namespace

absl::StatusOr<v1::Update> RunSolveCall(Admission& admission, const v1::Query& request,
                                        const Caller& caller,
                                        const std::function<void(const v1::Update&)>& on_running,
                                        QueryReport& report) {
  BRACKET_ASSIGN_OR_RETURN(const Accepted accepted, admission.Accept(request, caller));
  const Query& query = accepted.query.value;
  const Model& model = accepted.definition();
  BRACKET_ASSIGN_OR_RETURN(const std::shared_ptr<Solver> solver,
                           Solver::Create(accepted.model->compiled, query));
  const v1::Update heading = accepted.Heading(report.id());
  v1::Update last;
  const auto finish = [&](const Answer& answer) {
    last = UpdateMessage(heading, answer, query, model);
    if (HasBound(answer)) report.NoteBound();
    report.NoteAnswers(1);
    report.Finish(&last);
  };
  if (const std::optional<Answer> answer = solver->AnswerAtOnce()) {
    finish(*answer);
    return last;
  }

  ActiveCalls::Call call(admission.calls(), report.id());
  // It has its own copies, because after an error the report ends later than this frame.
  report.Track(heading, [solver, heading, accepted] {
    return UpdateMessage(heading, solver->Latest(false), accepted.query.value,
                         accepted.definition());
  });
  std::optional<UpdateStream> stream;
  if (on_running) {
    stream.emplace(*solver, DetailSize(query, model), [&](const Answer& answer) {
      on_running(UpdateMessage(heading, answer, query, model));
    });
  }
  const auto on_change = [&] {
    if (!report.has_bound() && HasBound(solver->Latest(false))) report.NoteBound();
    if (stream) stream->NoteChange();
  };
  const auto solve = [&](const Stop& turn) {
    const absl::StatusOr<Answer> answer = solver->Run(turn, on_change);
    if (!answer.ok()) return report.Fail(admission.Explain(answer.status()));
    if (answer->stop_reason == StopReason::kCancelled && !call.stop().Requested()) return Stopped();
    finish(*answer);
    return absl::OkStatus();
  };
  const absl::Status status =
      admission.Run({solve, model, call.stop(), query.limits.seconds, /*admitted=*/false, &report,
                     stream ? &*stream : nullptr},
                    caller);
  if (!report.ended() && (absl::IsDeadlineExceeded(status) || absl::IsCancelled(status))) {
    const StopReason reason = call.stop().Requested() ? StopReason::kCancelled : StopReason::kTime;
    finish(CutShort(solver->Latest(), reason, report.seconds()));
    if (!caller.gone()) return last;
  }
  if (status.ok() || absl::IsDeadlineExceeded(status)) return last;
  return status;
}

}  // namespace bracket::server
