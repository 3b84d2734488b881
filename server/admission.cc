#include "server/admission.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "lib/runtime/status.h"
#include "server/enums.h"
#include "server/errors.h"
#include "server/requests.h"
#include "server/update_stream.h"

namespace bracket::server {

v1::Update Accepted::Heading(const std::string& id) const {
  v1::Update heading;
  heading.set_query_id(id);
  heading.set_model(model->summary.name());
  heading.set_model_digest(model->summary.digest());
  heading.set_task(ToApi(kTasks, query.value.task));
  heading.mutable_warnings()->Add(query.warnings.begin(), query.warnings.end());
  return heading;
}

double SecondsBeforeDeadline(double seconds_left) {
  return std::max({0.0, seconds_left / 2, seconds_left - std::clamp(seconds_left / 10, 0.1, 1.0)});
}

Admission::Admission(const Registry& registry, const ServerMemory& memory, int threads,
                     Scheduler::Options scheduling)
    : registry_(registry), memory_(memory), threads_(threads), scheduler_(std::move(scheduling)) {}

absl::Status Admission::CheckOpen() const {
  return calls_.all_stopped() ? absl::UnavailableError("the server is shutting down")
                              : absl::OkStatus();
}

absl::StatusOr<Accepted> Admission::Accept(const v1::Query& request, const Caller& caller) const {
  BRACKET_RETURN_IF_ERROR(CheckOpen());
  BRACKET_ASSIGN_OR_RETURN(ModelHandle model, registry_.Find(request.model()));
  const Model& definition = model->compiled->definition();
  // On a server, one query leaves room for others and for what the models keep.
  const Limits defaults{.threads = threads_,
                        .memory_bytes = memory_.budget()->limit() / (memory_.shared() ? 2 : 1)};
  BRACKET_ASSIGN_OR_RETURN(Parsed<Query> query, ReadQuery(request, definition, defaults));
  Limits& limits = query.value.limits;
  limits.seconds = std::min(limits.seconds, SecondsBeforeDeadline(caller.seconds_left));
  limits.threads = std::min(limits.threads, threads_);
  int64_t room = memory_.Room();
  if (memory_.shared()) {
    const int64_t reply_bytes = ReplyBytes(query.value, definition);
    const int64_t own_bytes = reply_bytes + WorkingBytes(definition);
    BRACKET_RETURN_IF_ERROR(memory_.CheckFits("the query", own_bytes));
    BRACKET_ASSIGN_OR_RETURN(Reservation reply, memory_.Reserve("the answer", reply_bytes));
    caller.reply_memory = std::make_shared<Reservation>(std::move(reply));
    room -= own_bytes;
  }
  limits.memory_bytes = std::min(limits.memory_bytes, std::max<int64_t>(room, 1));
  return Accepted{std::move(model), std::move(query)};
}

absl::Status Admission::Run(const Work& work, const Caller& caller) {
  constexpr double kPollSeconds = 0.01;  // how soon a caller's going is noticed
  const int64_t working_bytes = memory_.shared() ? WorkingBytes(work.model) : 0;
  BRACKET_RETURN_IF_ERROR(memory_.CheckFits("the query", working_bytes));
  absl::Status status;
  const auto take_turn = [&](const Stop& turn) {
    if (work.report) work.report->NoteStarted();
    status = CatchBadAlloc([&] { return work.run(turn); });
    const bool gave_way = absl::IsCancelled(status) && !work.stop.Requested();
    if (gave_way && work.report) work.report->NoteQueued();
    return !gave_way;
  };
  Job job(take_turn, work.stop, working_bytes);
  if (work.stream) work.stream->Attach(job);
  const Stop patience(work.stop, work.seconds);
  if (work.report) work.report->NoteQueued();
  BRACKET_RETURN_IF_ERROR(scheduler_.Submit(job, work.admitted));
  // The job uses this frame, so an early return or an exception has to end it first.
  absl::Cleanup abandon = [&] {
    work.stop.Request();
    while (!scheduler_.Withdraw(job) && !job.Wait(kPollSeconds)) continue;
  };
  for (double wait = kPollSeconds; !job.Wait(wait);) {
    if (caller.gone()) return absl::CancelledError("the call was cancelled");
    if (patience.Reached() && scheduler_.Withdraw(job)) {
      status = absl::DeadlineExceededError("the time limit came while the call was in the queue");
      break;
    }
    if (work.stream) wait = std::min(kPollSeconds, work.stream->SendIfDue());
  }
  std::move(abandon).Cancel();
  return Explain(status);
}

absl::Status Admission::Explain(const absl::Status& status) const {
  if (!memory_.shared() || !IsCrowdedOut(status)) return status;
  return absl::UnavailableError(
      absl::StrCat("the server is busy: ", status.message(), "; try again later"));
}

}  // namespace bracket::server
