#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "bracket/v1/bracket.pb.h"
#include "lib/runtime/stop.h"
#include "server/caller.h"
#include "server/observer.h"
#include "server/watch/hub.h"

namespace bracket::server {

// Times one call that solves or compiles, and tells the watchers and the observer how it ended.
// One thread at a time may use it, but for NoteBound.
class QueryReport {
 public:
  struct Audience {
    WatchHub* watchers;  // both may be null
    Observer* observer;
    std::atomic<int64_t>& answered;
  };

  // `request` and `caller` must outlive it.
  QueryReport(const Audience& audience, QueryEvent::Call call, std::string id,
              const v1::Query& request, const Caller& caller);

  const std::string& id() const { return id_; }
  double seconds() const { return SecondsSince(start_); }
  bool ended() const { return ended_; }

  // Shows the query to watchers from now on. It must end before `read_latest` becomes invalid.
  void Track(const v1::Update& heading, WatchHub::ReadLatest read_latest);
  // The time between these two is time in the queue.
  void NoteQueued() { queued_since_ = seconds(); }
  void NoteStarted();
  // Only the first call counts.
  void NoteBound();
  bool has_bound() const { return first_bound_seconds_.load() >= 0; }
  void NoteAnswers(int64_t count);

  // Only the first call of these counts. Fail returns `status`.
  void Finish(const v1::Update* last);
  absl::Status Fail(absl::Status status);

 private:
  void End(const absl::Status& status, const v1::Update* last);

  const Audience audience_;
  const std::string id_;
  const Clock::time_point start_ = Clock::now();
  QueryEvent event_;
  std::optional<WatchHub::Tracked> tracked_;
  std::optional<double> queued_since_;
  std::atomic<double> first_bound_seconds_ = -1;
  bool ended_ = false;
};

}  // namespace bracket::server
