#include "server/query_report.h"

#include <utility>

namespace bracket::server {

QueryReport::QueryReport(const Audience& audience, QueryEvent::Call call, std::string id,
                         const v1::Query& request, const Caller& caller)
    : audience_(audience),
      id_(std::move(id)),
      event_{.call = call,
             .id = id_,
             .peer = caller.peer,
             .model = request.model(),
             .task = request.task()} {}

void QueryReport::Track(const v1::Update& heading, WatchHub::ReadLatest read_latest) {
  if (audience_.watchers)
    tracked_.emplace(audience_.watchers->Track(heading, std::move(read_latest)));
}

void QueryReport::NoteStarted() {
  if (queued_since_) event_.queue_seconds += seconds() - *queued_since_;
  queued_since_.reset();
}

void QueryReport::NoteBound() {
  double none = -1;
  first_bound_seconds_.compare_exchange_strong(none, seconds());
}

void QueryReport::NoteAnswers(int64_t count) {
  event_.answers += count;
  audience_.answered += count;
}

void QueryReport::Finish(const v1::Update* last) { End(absl::OkStatus(), last); }

absl::Status QueryReport::Fail(absl::Status status) {
  End(status, nullptr);
  return status;
}

void QueryReport::End(const absl::Status& status, const v1::Update* last) {
  if (std::exchange(ended_, true)) return;
  if (tracked_) {
    last != nullptr ? tracked_->Finish(*last) : tracked_->Fail(status);
  } else if (last != nullptr && audience_.watchers) {
    audience_.watchers->Record(*last);
  }
  if (audience_.observer == nullptr) return;
  NoteStarted();
  event_.status = status;
  event_.last = last;
  event_.seconds = seconds();
  if (has_bound()) event_.first_bound_seconds = first_bound_seconds_;
  audience_.observer->OnQuery(event_);
}

}  // namespace bracket::server
