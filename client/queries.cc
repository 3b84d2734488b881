#include "client/queries.h"

#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "client/merged_answer.h"

namespace bracket::remote {

// One query, over all its attempts.
class Queries::Running {
 public:
  Running(Queries& queries, const v1::Query& query, const CallOptions& options,
          const Client::UpdateCallback& on_running)
      : queries_(queries),
        query_(query),
        on_running_(on_running),
        terms_(Terms::Of(options)),
        relay_(options.stop, [this] { stop_.request_stop(); }) {}

  ~Running() {
    const std::lock_guard lock(queries_.mutex_);
    for (const std::string& id : ids_) queries_.movable_.erase(id);
  }

  absl::StatusOr<v1::Update> Finish() {
    absl::StatusOr<v1::Update> last = Attempt(query_, false);
    for (bool handed_over = false;; last = Attempt(Rest(), true)) {
      if (last.ok() && !IsHandedOver(*last)) return last;
      if (terms_.cancel.stop_requested()) return absl::CancelledError("the call was cancelled");
      handed_over |= last.ok();
      const bool again = (last.ok() || MayGoOn(last.status())) && retries_.Pause(terms_);
      if (answer_.started() && (stop_.stop_requested() || (handed_over && !again))) {
        return answer_.Stopped();
      }
      if (!again) return last;
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  using TimeUtil = google::protobuf::util::TimeUtil;

  static constexpr double kDefaultSeconds = 60;  // of Limits.time

  double Elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  double SecondsLeft() const {
    const google::protobuf::Duration& time = query_.limits().time();
    const double limit =
        query_.limits().has_time() ? time.seconds() + 1e-9 * time.nanos() : kDefaultSeconds;
    return std::clamp(limit - Elapsed(), 0.0, 1e9);
  }

  v1::Query Rest() const {
    v1::Query rest = query_;
    *rest.mutable_limits()->mutable_time() =
        TimeUtil::NanosecondsToDuration(static_cast<int64_t>(1e9 * SecondsLeft()));
    return rest;
  }

  bool IsHandedOver(const v1::Update& last) const {
    return merges_ && last.stop_reason() == v1::STOP_REASON_CANCELLED && !stop_.stop_requested() &&
           queries_.replicas_.HandsOver(peer_, terms_);
  }

  bool MayGoOn(const absl::Status& error) const {
    if (!ids_.empty() && !merges_) return false;  // what was shown could loosen
    // A replica may lack the model, or have another by its name, where the next does not.
    return absl::IsUnavailable(error) ||
           (answer_.started() && (absl::IsNotFound(error) || absl::IsAborted(error)));
  }

  void NoteId(const std::string& id) {
    ids_.push_back(id);
    if (!merges_) return;
    const std::lock_guard lock(queries_.mutex_);
    queries_.movable_.emplace(id, stop_);
  }

  absl::StatusOr<v1::Update> Attempt(const v1::Query& query, bool again) {
    const absl::StatusOr<Replicas::Route> route = queries_.replicas_.Balanced(again);
    if (!route.ok()) return route.status();
    merges_ |= route->several;
    if (again) answer_.Restart(Elapsed());
    Link::Call call(*route->link, terms_);
    v1::Update last;
    const grpc::Status status = on_running_
                                    ? Stream(route->link->stub(), *call.context(), query, last)
                                    : route->link->stub().Solve(call.context(), query, &last);
    if (last.outcome() == v1::OUTCOME_UNSPECIFIED && !status.ok()) return call.StatusOf(status);
    if (!merges_) return last;
    if (!answer_.Accepts(last)) {
      return absl::AbortedError(
          "the query lost its replica, and the next has another model of that name");
    }
    peer_ = call.context()->peer();
    answer_.Merge(last);
    return last;
  }

  // `last` gets the last update, or the first that cannot be merged.
  grpc::Status Stream(Stub& stub, grpc::ClientContext& context, const v1::Query& query,
                      v1::Update& last) {
    const auto reader = stub.StreamSolve(&context, query);
    // A stop that comes before the first update waits for the id in it.
    std::optional<OnStop> stopper;
    for (v1::Update update; reader->Read(&update);) {
      if (!answer_.Accepts(update)) context.TryCancel();
      if (update.outcome() != v1::OUTCOME_RUNNING || !answer_.Accepts(update)) {
        last.Swap(&update);
        continue;
      }
      if (!stopper) {
        NoteId(update.query_id());
        if (SecondsLeft() > 0) retries_.Reset();
        // If this fails, the query has ended or the stream reports the same trouble.
        stopper.emplace(stop_.get_token(), [this, id = update.query_id()] {
          queries_.StopOnServer(id, {}).IgnoreError();
        });
      }
      if (merges_) answer_.Merge(update);
      on_running_(update);
    }
    return reader->Finish();
  }

  Queries& queries_;
  const v1::Query& query_;
  const Client::UpdateCallback& on_running_;
  const Clock::time_point start_ = Clock::now();
  const Terms terms_;
  std::stop_source stop_;
  const OnStop relay_;
  Retries retries_ = queries_.replicas_.NewRetries();

  bool merges_ = false;  // with one server, updates pass as they are
  MergedAnswer answer_;
  std::string peer_;
  std::vector<std::string> ids_;  // of the attempts that showed an update
};

absl::StatusOr<v1::Update> Queries::Run(const v1::Query& query, const CallOptions& options,
                                        const Client::UpdateCallback& on_running) {
  return Running(*this, query, options, on_running).Finish();
}

absl::Status Queries::Stop(const std::string& id, const Terms& terms) {
  std::unique_lock lock(mutex_);
  const auto found = movable_.find(id);
  std::optional<std::stop_source> own;
  if (found != movable_.end()) own = found->second;
  lock.unlock();
  if (!own) return StopOnServer(id, terms);
  own->request_stop();
  return absl::OkStatus();
}

absl::Status Queries::StopOnServer(const std::string& id, const Terms& terms) {
  v1::StopQueryRequest request;
  request.set_query_id(id);
  return replicas_.OnFirst(terms, [&](const Link& link, const Terms& shared) {
    return link.Unary(&Stub::StopQuery, request, shared).status();
  });
}

}  // namespace bracket::remote
