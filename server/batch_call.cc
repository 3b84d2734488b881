#include "server/batch_call.h"

#include <atomic>

#include "absl/strings/str_cat.h"
#include "lib/runtime/status.h"
#include "server/batch.h"
#include "server/errors.h"

namespace bracket::server {
namespace {

// What watchers see of a batch. Thread-safe.
struct BatchProgress {
  v1::Update heading;
  Clock::time_point start = Clock::now();
  std::atomic<int64_t> cases = 0;

  v1::Update Read(v1::Outcome outcome) const {
    v1::Update update = heading;
    update.set_outcome(outcome);
    update.set_elapsed_seconds(SecondsSince(start));
    update.set_log_lower(kLogZero);
    update.set_log_upper(kInfinity);
    update.set_method(absl::StrCat("batch: ", cases.load(), cases == 1 ? " case" : " cases"));
    return update;
  }
};

// A request, whose short strings grow when they are parsed, and a response.
int64_t BufferBytes(const v1::BatchRequest& request) {
  constexpr int64_t kResponseBytes = 2 << 20;
  return 8 * static_cast<int64_t>(request.ByteSizeLong()) + kResponseBytes;
}

}  // namespace

absl::Status RunBatchCall(Admission& admission, const ServerMemory& memory, v1::BatchRequest first,
                          const std::function<bool(v1::BatchRequest&)>& read,
                          const std::function<bool(const v1::BatchResponse&)>& write,
                          const Caller& caller, QueryReport& report) {
  BRACKET_ASSIGN_OR_RETURN(const Accepted accepted, admission.Accept(first.query(), caller));
  const auto progress = std::make_shared<BatchProgress>();
  progress->heading = accepted.Heading(report.id());
  // The first update that is sent has the warnings, whichever slices are thrown away before it.
  v1::Update heading = progress->heading;
  google::protobuf::RepeatedPtrField<std::string> warnings;
  warnings.Swap(heading.mutable_warnings());
  BRACKET_ASSIGN_OR_RETURN(
      const std::unique_ptr<Batch> batch,
      Batch::Create(accepted.model->compiled, accepted.query.value, first, std::move(heading)));
  BRACKET_ASSIGN_OR_RETURN(Reservation buffers, memory.Reserve("the batch", BufferBytes(first)));
  ActiveCalls::Call call(admission.calls(), report.id());
  report.Track(progress->heading, [progress] { return progress->Read(v1::OUTCOME_RUNNING); });

  v1::BatchRequest request = std::move(first);
  v1::BatchResponse response;
  int next = 0;
  const auto answer_slice = [&](const Stop& turn) {
    const int end = batch->Answer(request, next, turn, response);
    // Cases that were cut short to give way are answered again, in full.
    if (turn.Requested() && !call.stop().Requested()) return Stopped();
    next = end;
    return absl::OkStatus();
  };
  const auto why_stopped = [&] {
    return admission.CheckOpen().ok() ? absl::CancelledError("the batch was stopped")
                                      : admission.CheckOpen();
  };
  Admission::Work work{answer_slice,       accepted.definition(),
                       call.stop(),        kInfinity,
                       /*admitted=*/false, &report};
  while (true) {
    // A request with no cases gets its response too.
    do {
      const absl::Status status = call.stop().Requested() ? Stopped() : admission.Run(work, caller);
      if (!status.ok()) return call.stop().Requested() ? why_stopped() : status;
      work.admitted = true;
      report.NoteAnswers(response.updates_size());
      progress->cases += response.updates_size();
      if (!warnings.empty() && !response.updates().empty())
        warnings.Swap(response.mutable_updates(0)->mutable_warnings());
      if (!write(response)) return absl::CancelledError("the call was cancelled");
    } while (next < request.cases_size());
    request.Clear();
    next = 0;
    if (!read(request)) break;
    if (request.has_query() || !request.columns().empty())
      return absl::InvalidArgumentError("query, columns: only a batch's first request has these");
    // The request is in memory already, and a batch that was let in is not refused for a crowd.
    BRACKET_RETURN_IF_ERROR(memory.CheckFits("cases: the request", BufferBytes(request)));
    buffers = {};
    if (memory.shared()) buffers = Reservation::Force(memory.budget(), BufferBytes(request));
  }
  if (caller.gone()) return absl::CancelledError("the call was cancelled");
  const v1::Update last = progress->Read(v1::OUTCOME_SOLVED);
  report.Finish(&last);
  return absl::OkStatus();
}

}  // namespace bracket::server
