#include "client/watch_call.h"

#include <mutex>

namespace bracket::remote {
namespace {

constexpr std::chrono::milliseconds kRewatchPause(500);

// A stream from each replica, each on a thread of its own.
class Watchers {
 public:
  Watchers(const v1::WatchRequest& request, const Client::UpdateCallback& on_update,
           const Terms& terms, size_t count)
      : request_(request), on_update_(on_update), shared_(terms), open_(count) {}

  // Returns when the watch as a whole has ended, or this replica has nothing for it.
  void Follow(const Link& link) {
    while (Settle(Stream(link))) {
      shared_.terms().Sleep(kRewatchPause);
      const std::lock_guard lock(mutex_);
      ++open_;
    }
  }

  const absl::Status& result() const { return result_; }

 private:
  absl::Status Stream(const Link& link) {
    Link::Call call(link, shared_.terms());
    const auto reader = link.stub().Watch(call.context(), request_);
    for (v1::Update update; reader->Read(&update);) {
      const std::lock_guard lock(mutex_);
      on_update_(update);
    }
    return call.StatusOf(reader->Finish());
  }

  // Takes note that a stream ended. True if its replica should be watched again.
  bool Settle(const absl::Status& status) {
    const std::lock_guard lock(mutex_);
    --open_;
    if (ended_) return false;
    const bool one_query = !request_.query_id().empty();
    const bool gone = absl::IsUnavailable(status) || (status.ok() && !one_query);
    const bool elsewhere = one_query && absl::IsNotFound(status);
    // A query is not unknown while a replica that may have it cannot be asked.
    if (!elsewhere || result_.ok()) result_ = status;
    ended_ = open_ == 0 || !(gone || elsewhere);
    if (ended_) shared_.Cancel();
    return !ended_ && !one_query;
  }

  const v1::WatchRequest& request_;
  const Client::UpdateCallback& on_update_;
  SharedTerms shared_;

  std::mutex mutex_;
  size_t open_;  // streams
  bool ended_ = false;
  absl::Status result_;
};

}  // namespace

absl::Status WatchAll(Replicas& replicas, const v1::WatchRequest& request,
                      const Client::UpdateCallback& on_update, const Terms& terms) {
  std::vector<Replicas::Replica> all = replicas.Survey(terms);
  absl::Status first = all.front().status.status();
  std::erase_if(all, [](const Replicas::Replica& replica) { return replica.link == nullptr; });
  if (all.empty()) return first;
  Watchers watchers(request, on_update, terms, all.size());
  InParallel(all.size(), [&](size_t i) { watchers.Follow(*all[i].link); });
  return watchers.result();
}

}  // namespace bracket::remote
