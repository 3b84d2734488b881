#include "server/watch/hub.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/errors.h"

namespace bracket::server {
namespace {

constexpr std::chrono::milliseconds kGonePoll(250);

bool Wants(const v1::WatchRequest& request, const v1::Update& update) {
  return (request.model().empty() || request.model() == update.model()) &&
         (request.query_id().empty() || request.query_id() == update.query_id());
}

absl::Status HubClosed() { return absl::UnavailableError("the server is shutting down"); }

}  // namespace

WatchHub::Tracked::~Tracked() {
  if (query_ != nullptr) Fail(absl::CancelledError("the call ended without an answer"));
}

void WatchHub::Tracked::Finish(const v1::Update& last) {
  hub_.End(*query_, BriefUpdate(last));
  query_.reset();
}

void WatchHub::Tracked::Fail(const absl::Status& status) {
  v1::Update last = query_->heading;
  last.set_log_lower(-std::numeric_limits<double>::infinity());
  last.set_log_upper(std::numeric_limits<double>::infinity());
  {
    const std::lock_guard lock(hub_.mutex_);
    if (const v1::Update* latest = query_->history.latest()) last = *latest;
  }
  last.set_outcome(v1::OUTCOME_FAILED);
  last.set_error(std::string(status.message()));
  Finish(last);
}

WatchHub::Subscription::~Subscription() {
  const std::lock_guard lock(hub_.mutex_);
  hub_.inboxes_.erase(inbox_);
}

absl::Status WatchHub::Subscription::Follow(const std::function<bool()>& gone, const Send& send) {
  Inbox& inbox = *inbox_;
  const bool one_query = !inbox.request.query_id().empty();
  while (!gone()) {
    std::unique_lock lock(hub_.mutex_);
    if (!inbox.has_news) inbox.wake.wait_for(lock, kGonePoll);
    if (inbox.overflowed) {
      return absl::ResourceExhaustedError(absl::StrCat(
          "the watcher fell more than ", hub_.options_.most_unsent, " finished queries behind"));
    }
    const std::vector<SharedUpdate> updates = hub_.TakeNews(inbox);
    const bool ending = (one_query || hub_.closed_) && !hub_.AnyRunning(inbox.request);
    lock.unlock();
    if (!std::all_of(updates.begin(), updates.end(), [&](const auto& one) { return send(*one); }))
      break;
    if (ending) return one_query ? absl::OkStatus() : HubClosed();
  }
  return absl::CancelledError("the watcher has gone");
}

WatchHub::WatchHub() : WatchHub(Options()) {}

WatchHub::WatchHub(const Options& options) : options_(options) {}

WatchHub::~WatchHub() {
  {
    const std::lock_guard lock(mutex_);
    quitting_ = true;
  }
  wake_ticker_.notify_one();
  if (ticker_.joinable()) ticker_.join();
}

WatchHub::Tracked WatchHub::Track(v1::Update heading, ReadLatest read_latest) {
  auto query = std::make_shared<Running>();
  query->heading = std::move(heading);
  query->read_latest = std::move(read_latest);
  const std::lock_guard lock(mutex_);
  StartTicking();
  query->place = running_.insert(running_.end(), query);
  return {*this, std::move(query)};
}

void WatchHub::Record(const v1::Update& last) {
  SharedUpdate brief = BriefUpdate(last);
  const std::lock_guard lock(mutex_);
  Remember({}, std::move(brief));
}

absl::StatusOr<std::unique_ptr<WatchHub::Subscription>> WatchHub::Subscribe(
    const v1::WatchRequest& request) {
  const std::lock_guard lock(mutex_);
  if (closed_) return HubClosed();
  if (inboxes_.size() >= options_.most_watchers) {
    return absl::UnavailableError(
        absl::StrCat("the server has its limit of ", options_.most_watchers, " watchers"));
  }
  const bool one_query = !request.query_id().empty();
  std::vector<SharedUpdate> backlog;
  if (one_query || request.include_finished()) backlog = RememberedUpdates(request);
  if (one_query && backlog.empty() && !AnyRunning(request)) {
    return absl::NotFoundError(absl::StrCat("query_id: ", Quoted(request.query_id()),
                                            " is neither running nor remembered"));
  }
  StartTicking();
  const auto inbox = inboxes_.emplace(inboxes_.end());
  inbox->request = request;
  inbox->backlog = std::move(backlog);
  return std::unique_ptr<Subscription>(new Subscription(*this, inbox));
}

absl::Status WatchHub::Watch(const v1::WatchRequest& request, const std::function<bool()>& gone,
                             const Send& send) {
  BRACKET_ASSIGN_OR_RETURN(const auto subscription, Subscribe(request));
  return subscription->Follow(gone, send);
}

void WatchHub::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  for (Inbox& inbox : inboxes_) inbox.has_news = true;
}

int WatchHub::watcher_count() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(inboxes_.size());
}

void WatchHub::End(Running& query, SharedUpdate last) {
  const std::lock_guard reading(query.reading);
  query.read_latest = nullptr;  // it may own much, so this comes before the hub's lock
  const std::lock_guard lock(mutex_);
  running_.erase(query.place);
  Remember(std::move(query.history), std::move(last));
}

void WatchHub::RunTicks() {
  std::unique_lock lock(mutex_);
  while (true) {
    wake_ticker_.wait(lock, [&] { return quitting_ || ticking_; });
    if (wake_ticker_.wait_for(lock, options_.tick, [&] { return quitting_; })) return;
    const std::vector<std::shared_ptr<Running>> queries(running_.begin(), running_.end());
    lock.unlock();
    for (const auto& query : queries) Sample(*query);
    lock.lock();
    for (Inbox& inbox : inboxes_) {
      if (inbox.has_news) inbox.wake.notify_one();
    }
    ticking_ = !running_.empty() || !inboxes_.empty();
  }
}

void WatchHub::Sample(Running& query) {
  const std::lock_guard reading(query.reading);
  if (!query.read_latest) return;
  const v1::Update update = query.read_latest();
  if (update.outcome() != v1::OUTCOME_RUNNING) return;
  const std::lock_guard lock(mutex_);
  if (!query.history.Offer(update, ++stamp_)) return;
  for (Inbox& inbox : inboxes_) inbox.has_news |= Wants(inbox.request, query.heading);
}

void WatchHub::Remember(UpdateHistory history, SharedUpdate last) {
  for (Inbox& inbox : inboxes_) {
    if (inbox.overflowed || !Wants(inbox.request, *last)) continue;
    inbox.has_news = true;
    inbox.lasts.push_back(last);
    if (inbox.lasts.size() <= options_.most_unsent) continue;
    inbox.overflowed = true;
    inbox.lasts = std::vector<SharedUpdate>();
  }
  std::deque<Finished>& queries =
      last->elapsed_seconds() >= kLongQuerySeconds ? long_queries_ : short_queries_;
  queries.push_back({std::move(history), std::move(last), ++stamp_});
  if (queries.size() > options_.remembered) queries.pop_front();
}

void WatchHub::StartTicking() {
  if (!ticker_.joinable()) ticker_ = std::thread([this] { RunTicks(); });
  if (!std::exchange(ticking_, true)) wake_ticker_.notify_one();
}

std::vector<SharedUpdate> WatchHub::RememberedUpdates(const v1::WatchRequest& request) const {
  std::vector<const Finished*> wanted;
  for (const std::deque<Finished>* queries : {&long_queries_, &short_queries_}) {
    for (const Finished& query : *queries) {
      if (Wants(request, *query.last)) wanted.push_back(&query);
    }
  }
  std::sort(wanted.begin(), wanted.end(), [](auto* a, auto* b) { return a->stamp < b->stamp; });
  std::vector<SharedUpdate> updates;
  for (const Finished* query : wanted) {
    query->history.AppendSince(0, updates);
    updates.push_back(query->last);
  }
  return updates;
}

bool WatchHub::AnyRunning(const v1::WatchRequest& request) const {
  return std::any_of(running_.begin(), running_.end(),
                     [&](const auto& query) { return Wants(request, query->heading); });
}

std::vector<SharedUpdate> WatchHub::TakeNews(Inbox& inbox) const {
  if (!std::exchange(inbox.has_news, false)) return {};
  std::vector<SharedUpdate> updates = std::exchange(inbox.backlog, {});
  std::move(inbox.lasts.begin(), inbox.lasts.end(), std::back_inserter(updates));
  inbox.lasts.clear();
  for (const auto& query : running_) {
    if (Wants(inbox.request, query->heading)) query->history.AppendSince(inbox.seen_stamp, updates);
  }
  inbox.seen_stamp = stamp_;
  return updates;
}

}  // namespace bracket::server
