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
    for (const std::string& id : earlier_ids_) queries_.moved_.erase(id);
  }

  absl::StatusOr<v1::Update> Finish() {
    Retries retries = queries_.replicas_.NewRetries();
    absl::StatusOr<v1::Update> last = Attempt(query_, false);
    for (bool handed_over = false;; last = Attempt(Rest(), true)) {
      if (last.ok()) {
        if (!IsHandedOver(*last)) return last;
        handed_over = true;
      } else if (!MayGoOn(last.status())) {
        return last;
      }
      if (!id_.empty() && SecondsLeft() > 0) retries.Reset();
      NoteMove();
      const bool again = retries.Pause(terms_);
      if (answer_.started() && (stop_.stop_requested() || (!again && handed_over))) {
        return answer_.Stopped(v1::STOP_REASON_CANCELLED);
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
    if (shown_ && !merges_) return false;
    // A replica may lack the model, or have another by its name, where the next does not.
    return absl::IsUnavailable(error) ||
           (answer_.started() && (absl::IsNotFound(error) || absl::IsAborted(error)));
  }

  void NoteMove() {
    if (id_.empty()) return;
    const std::lock_guard lock(queries_.mutex_);
    queries_.moved_.emplace(id_, stop_);
    earlier_ids_.push_back(std::exchange(id_, ""));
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
        id_ = update.query_id();
        // If this fails, the query has ended or the stream reports the same trouble.
        stopper.emplace(stop_.get_token(),
                        [this] { queries_.StopOnServer(id_, {}).IgnoreError(); });
      }
      if (merges_) answer_.Merge(update);
      shown_ = true;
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

  bool merges_ = false;  // with one server, updates pass as they are
  bool shown_ = false;
  MergedAnswer answer_;
  std::string id_;  // on the replica of this attempt, once it is known
  std::string peer_;
  std::vector<std::string> earlier_ids_;
};

absl::StatusOr<v1::Update> Queries::Run(const v1::Query& query, const CallOptions& options,
                                        const Client::UpdateCallback& on_running) {
  return Running(*this, query, options, on_running).Finish();
}

absl::Status Queries::Stop(const std::string& id, const Terms& terms) {
  std::unique_lock lock(mutex_);
  const auto found = moved_.find(id);
  std::stop_source moved =
      found == moved_.end() ? std::stop_source(std::nostopstate) : found->second;
  lock.unlock();
  if (!moved.stop_possible()) return StopOnServer(id, terms);
  moved.request_stop();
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
