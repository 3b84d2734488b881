#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "bracket/v1/bracket.pb.h"
#include "server/watch/history.h"

namespace bracket::server {

// Carries the updates of all queries to their watchers. Thread-safe.
//
// A query's thread only leaves notes here. The hub's own thread, which starts with the first
// tracked query or watcher, samples the running queries and wakes the watchers, and each watcher
// sends on its own thread with no lock held. So no watcher can hold up a query, or another watcher.
class WatchHub {
  struct Running;
  struct Inbox;

 public:
  struct Options {
    int most_watchers = 64;
    // The last updates that may wait for one watcher. One more ends its stream.
    int most_unsent = 8192;
    // This many long queries are remembered, and as many short ones.
    int remembered = 50;
    std::chrono::milliseconds tick{30};
  };
  // A query that takes this long is remembered apart from the shorter ones.
  static constexpr double kLongQuerySeconds = 0.25;

  using ReadLatest = std::function<v1::Update()>;
  // May block. Returns false if the watcher has gone.
  using Send = std::function<bool(const v1::Update&)>;

  // A running query. Once it has ended, its `read_latest` is neither running nor called again.
  class Tracked {
   public:
    Tracked(Tracked&&) = default;
    // Ends the query as failed, unless it has ended.
    ~Tracked();

    // At most one of these may be called, once.
    void Finish(const v1::Update& last);
    // Watchers get OUTCOME_FAILED, with the latest bounds and the status' message.
    void Fail(const absl::Status& status);

   private:
    friend class WatchHub;
    Tracked(WatchHub& hub, std::shared_ptr<Running> query) : hub_(hub), query_(std::move(query)) {}

    WatchHub& hub_;
    std::shared_ptr<Running> query_;  // null once ended
  };

  // One watcher's place, which it holds until it is destroyed.
  class Subscription {
   public:
    ~Subscription();

    // Sends the histories and then the updates as they come. `gone` is called before each wait, and
    // so a few times a second at least.
    //   OK                  the one query that was asked for has ended
    //   CANCELLED           `gone` or `send` said so
    //   RESOURCE_EXHAUSTED  the watcher fell too far behind to get every last update
    //   UNAVAILABLE         the hub is closed, and the followed queries have ended
    absl::Status Follow(const std::function<bool()>& gone, const Send& send);

   private:
    friend class WatchHub;
    Subscription(WatchHub& hub, std::list<Inbox>::iterator inbox) : hub_(hub), inbox_(inbox) {}

    WatchHub& hub_;
    const std::list<Inbox>::iterator inbox_;
  };

  WatchHub();
  explicit WatchHub(const Options& options);
  // No Tracked or Subscription may be left.
  ~WatchHub();

  // `heading` has the query's id, model and task. `read_latest` is called on the hub's thread at
  // each tick, and should be cheap: long lists are ignored, as is an update that is not running.
  Tracked Track(v1::Update heading, ReadLatest read_latest);

  // For a query that was answered at once, and never tracked.
  void Record(const v1::Update& last);

  // UNAVAILABLE if the hub is closed or full, and NOT_FOUND for an unknown query_id.
  absl::StatusOr<std::unique_ptr<Subscription>> Subscribe(const v1::WatchRequest& request);

  // Subscribe and then Follow.
  absl::Status Watch(const v1::WatchRequest& request, const std::function<bool()>& gone,
                     const Send& send);

  // Refuses new watchers. Those that it has still get the last update of each running query.
  void Close();

  int watcher_count() const;
  const Options& options() const { return options_; }

 private:
  struct Running {
    v1::Update heading;
    std::mutex reading;  // guards read_latest; taken before the hub's mutex
    ReadLatest read_latest;
    UpdateHistory history;  // guarded by the hub's mutex, as is `place`
    std::list<std::shared_ptr<Running>>::iterator place;
  };

  struct Finished {
    UpdateHistory history;
    SharedUpdate last;
    int64_t stamp;
  };

  // Running updates wait in the histories, so only last ones and the opening backlog are here.
  struct Inbox {
    v1::WatchRequest request;
    std::vector<SharedUpdate> backlog;
    std::vector<SharedUpdate> lasts;
    int64_t seen_stamp = 0;
    bool has_news = true;
    bool overflowed = false;
    std::condition_variable wake;
  };

  void End(Running& query, SharedUpdate last);
  void RunTicks();
  void Sample(Running& query);

  // These need `mutex_` held.
  void Remember(UpdateHistory history, SharedUpdate last);
  void StartTicking();
  std::vector<SharedUpdate> RememberedUpdates(const v1::WatchRequest& request) const;
  bool AnyRunning(const v1::WatchRequest& request) const;
  std::vector<SharedUpdate> TakeNews(Inbox& inbox) const;

  const Options options_;
  mutable std::mutex mutex_;
  std::list<std::shared_ptr<Running>> running_;
  std::deque<Finished> long_queries_;
  std::deque<Finished> short_queries_;
  std::list<Inbox> inboxes_;
  int64_t stamp_ = 0;  // orders all updates
  bool closed_ = false;

  std::thread ticker_;
  std::condition_variable wake_ticker_;
  bool ticking_ = false;
  bool quitting_ = false;
};

}  // namespace bracket::server
