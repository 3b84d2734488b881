#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <map>
#include <thread>

#include "server/watch/hub.h"
#include "tests/server/status_matcher.h"

namespace bracket::server {
namespace {

using absl::StatusCode;
using test::Fails;
using testing::ElementsAre;
using Updates = std::vector<v1::Update>;

constexpr std::chrono::milliseconds kQuickTick(1);

v1::Update UpdateOf(const std::string& id, v1::Outcome outcome, double seconds = 0,
                    const std::string& model = "m") {
  v1::Update update;
  update.set_query_id(id);
  update.set_model(model);
  update.set_outcome(outcome);
  update.set_elapsed_seconds(seconds);
  update.set_log_lower(seconds);
  return update;
}

v1::WatchRequest Filter(const std::string& model, const std::string& id, bool finished = false) {
  v1::WatchRequest request;
  request.set_model(model);
  request.set_query_id(id);
  request.set_include_finished(finished);
  return request;
}

absl::Status Collect(WatchHub::Subscription& subscription, Updates& updates) {
  return subscription.Follow([] { return false; },
                             [&](const v1::Update& update) {
                               updates.push_back(update);
                               return true;
                             });
}

// What a subscription to a closed hub gets.
std::vector<std::string> IdsUntilClosed(WatchHub::Subscription& subscription) {
  Updates updates;
  EXPECT_THAT(Collect(subscription, updates), Fails(StatusCode::kUnavailable, "shutting down"));
  std::vector<std::string> ids;
  for (const v1::Update& update : updates) ids.push_back(update.query_id());
  return ids;
}

// A query whose lower bound is the number of times that it has been read.
struct RisingQuery {
  RisingQuery(WatchHub& hub, const std::string& id)
      : tracked(hub.Track(UpdateOf(id, v1::OUTCOME_RUNNING),
                          [this, id] { return UpdateOf(id, v1::OUTCOME_RUNNING, ++reads); })) {}

  void AwaitReads(int count) const {
    while (reads < count) std::this_thread::sleep_for(kQuickTick);
  }

  std::atomic<int> reads = 0;
  WatchHub::Tracked tracked;
};

TEST(BriefUpdate, KeepsEveryFieldButTheLongLists) {
  using Field = google::protobuf::FieldDescriptor;
  v1::Update update;
  const auto* reflection = v1::Update::GetReflection();
  for (int i = 0; i < v1::Update::descriptor()->field_count(); ++i) {
    const Field* field = v1::Update::descriptor()->field(i);
    const Field::CppType type = field->cpp_type();
    if (field->is_repeated()) {
      if (type == Field::CPPTYPE_MESSAGE) reflection->AddMessage(&update, field);
      if (type == Field::CPPTYPE_STRING) reflection->AddString(&update, field, "text");
      if (type == Field::CPPTYPE_INT32) reflection->AddInt32(&update, field, i);
    } else {
      if (type == Field::CPPTYPE_MESSAGE) reflection->MutableMessage(&update, field);
      if (type == Field::CPPTYPE_STRING) reflection->SetString(&update, field, field->name());
      if (type == Field::CPPTYPE_INT32) reflection->SetInt32(&update, field, i);
      if (type == Field::CPPTYPE_INT64) reflection->SetInt64(&update, field, i);
      if (type == Field::CPPTYPE_DOUBLE) reflection->SetDouble(&update, field, i);
      if (type == Field::CPPTYPE_BOOL) reflection->SetBool(&update, field, true);
      if (type == Field::CPPTYPE_ENUM) reflection->SetEnumValue(&update, field, 1);
    }
  }
  const SharedUpdate brief = BriefUpdate(update);
  update.clear_assignment();
  update.clear_choices();
  update.clear_marginals();
  update.clear_solutions();
  EXPECT_EQ(brief->DebugString(), update.DebugString());
}

TEST(UpdateHistory, ThinsEvenlyAndKeepsBothEnds) {
  constexpr int kOffered = 2000;
  UpdateHistory history;
  for (int i = 1; i <= kOffered; ++i) history.Offer(UpdateOf("q", v1::OUTCOME_RUNNING, i), i);
  std::vector<SharedUpdate> kept;
  history.AppendSince(0, kept);
  ASSERT_EQ(kept.size(), UpdateHistory::kMostUpdates);
  EXPECT_EQ(kept.front()->elapsed_seconds(), 1);
  EXPECT_EQ(kept.back()->elapsed_seconds(), kOffered);
  for (int i = 1; i < kept.size(); ++i) {
    EXPECT_THAT(kept[i]->elapsed_seconds() - kept[i - 1]->elapsed_seconds(),
                testing::AllOf(testing::Gt(0), testing::Lt(kOffered / 25)));
  }
}

TEST(UpdateHistory, KeepsOnlyTheEndsOfALevelStretch) {
  UpdateHistory history;
  v1::Update update = UpdateOf("q", v1::OUTCOME_RUNNING);
  int news = 0;
  for (int i = 0; i <= 80; ++i) {
    update.set_elapsed_seconds(i / 8.0);
    news += history.Offer(update, i + 1);
  }
  std::vector<SharedUpdate> kept;
  history.AppendSince(0, kept);
  EXPECT_EQ(news, 21);  // a sign of life each half second
  ASSERT_EQ(kept.size(), 2);
  EXPECT_EQ(kept[1]->elapsed_seconds(), 10);
}

TEST(WatchHub, GivesALateWatcherTheHistoryAndThenTheRest) {
  WatchHub hub({.tick = kQuickTick});
  RisingQuery query(hub, "q");
  query.AwaitReads(5);
  Updates seen;
  const auto send = [&](const v1::Update& update) {
    seen.push_back(update);
    if (seen.size() == 20) query.tracked.Finish(UpdateOf("q", v1::OUTCOME_SOLVED, 1e9));
    return true;
  };
  const auto gone = [] { return false; };
  EXPECT_EQ(hub.Watch(Filter("", "q"), gone, send), absl::OkStatus());
  EXPECT_EQ(seen[0].log_lower(), 1);
  for (int i = 1; i < seen.size(); ++i) EXPECT_GT(seen[i].log_lower(), seen[i - 1].log_lower());
  EXPECT_EQ(seen.back().outcome(), v1::OUTCOME_SOLVED);

  Updates replayed;
  EXPECT_EQ(Collect(*hub.Subscribe(Filter("", "q")).value(), replayed), absl::OkStatus());
  EXPECT_GT(replayed.size(), 20);
  EXPECT_EQ(replayed.back().outcome(), v1::OUTCOME_SOLVED);
}

TEST(WatchHub, FiltersByModelAndSendsFinishedQueriesOnlyOnRequest) {
  WatchHub hub;
  hub.Record(UpdateOf("old a", v1::OUTCOME_SOLVED, 9, "a"));
  hub.Record(UpdateOf("old b", v1::OUTCOME_SOLVED, 0, "b"));
  const auto all = hub.Subscribe(Filter("", "", true)).value();
  const auto of_a = hub.Subscribe(Filter("a", "", true)).value();
  const auto new_of_b = hub.Subscribe(Filter("b", "")).value();
  EXPECT_THAT(hub.Subscribe(Filter("b", "old a")).status(), Fails(StatusCode::kNotFound, "old a"));
  hub.Record(UpdateOf("new a", v1::OUTCOME_SOLVED, 0, "a"));
  hub.Record(UpdateOf("new b", v1::OUTCOME_SOLVED, 0, "b"));
  hub.Close();
  EXPECT_THAT(IdsUntilClosed(*all), ElementsAre("old a", "old b", "new a", "new b"));
  EXPECT_THAT(IdsUntilClosed(*of_a), ElementsAre("old a", "new a"));
  EXPECT_THAT(IdsUntilClosed(*new_of_b), ElementsAre("new b"));
}

TEST(WatchHub, RemembersALongQueryThroughAFloodOfShortOnes) {
  WatchHub hub({.remembered = 2});
  hub.Record(UpdateOf("long", v1::OUTCOME_SOLVED, WatchHub::kLongQuerySeconds));
  for (int i = 0; i < 100; ++i) hub.Record(UpdateOf(std::to_string(i), v1::OUTCOME_SOLVED));
  const auto watcher = hub.Subscribe(Filter("", "", true)).value();
  hub.Close();
  EXPECT_THAT(IdsUntilClosed(*watcher), ElementsAre("long", "98", "99"));
}

TEST(WatchHub, EndsAnAbandonedQueryAsFailedWithItsBounds) {
  WatchHub hub({.tick = kQuickTick});
  RisingQuery(hub, "q").AwaitReads(3);
  Updates seen;
  EXPECT_EQ(Collect(*hub.Subscribe(Filter("", "q")).value(), seen), absl::OkStatus());
  EXPECT_EQ(seen.back().outcome(), v1::OUTCOME_FAILED);
  EXPECT_GE(seen.back().log_lower(), 2);
  EXPECT_TRUE(seen.back().has_error());
}

TEST(WatchHub, EndsAStalledWatcherWithAnErrorAndNoOther) {
  WatchHub hub({.most_unsent = 3});
  const auto behind = hub.Subscribe(Filter("", "")).value();
  const auto just_able = hub.Subscribe(Filter("m", "")).value();
  for (const char* id : {"1", "2", "3"}) hub.Record(UpdateOf(id, v1::OUTCOME_SOLVED));
  hub.Record(UpdateOf("4", v1::OUTCOME_SOLVED, 0, "other"));
  hub.Close();
  Updates seen;
  EXPECT_THAT(Collect(*behind, seen), Fails(StatusCode::kResourceExhausted, "3 finished queries"));
  EXPECT_THAT(IdsUntilClosed(*just_able), ElementsAre("1", "2", "3"));
}

TEST(WatchHub, RefusesWatchersPastItsLimitUntilOneLeaves) {
  WatchHub hub({.most_watchers = 1});
  auto first = hub.Subscribe({}).value();
  EXPECT_THAT(hub.Subscribe({}).status(), Fails(StatusCode::kUnavailable, "limit of 1 watchers"));
  EXPECT_TRUE(absl::IsCancelled(first->Follow([] { return true; }, nullptr)));
  first.reset();
  EXPECT_EQ(hub.Subscribe({}).status(), absl::OkStatus());
}

TEST(WatchHub, SendsTheLastUpdateOfAQueryThatOutlivesClose) {
  WatchHub hub({.tick = kQuickTick});
  RisingQuery query(hub, "q");
  const auto watcher = hub.Subscribe({}).value();
  hub.Close();
  EXPECT_THAT(hub.Subscribe({}).status(), Fails(StatusCode::kUnavailable, "shutting down"));
  Updates seen;
  std::jthread follower([&] { EXPECT_TRUE(absl::IsUnavailable(Collect(*watcher, seen))); });
  query.AwaitReads(5);
  query.tracked.Finish(UpdateOf("q", v1::OUTCOME_STOPPED));
  follower.join();
  ASSERT_FALSE(seen.empty());
  EXPECT_EQ(seen.back().outcome(), v1::OUTCOME_STOPPED);
}

TEST(WatchHub, GivesEachLastUpdateOnceAndLastWhileAnotherWatcherBlocks) {
  constexpr int kThreads = 4;
  constexpr int kQueriesEach = 60;
  WatchHub hub({.tick = kQuickTick});
  const auto reader = hub.Subscribe({}).value();
  const auto blocked = hub.Subscribe({}).value();
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future().share();
  const std::jthread blocker([&] {
    const auto block = [&](const v1::Update&) {
      released.wait();
      return false;
    };
    EXPECT_TRUE(absl::IsCancelled(blocked->Follow([] { return false; }, block)));
  });
  Updates seen;
  std::jthread follower([&] { EXPECT_TRUE(absl::IsUnavailable(Collect(*reader, seen))); });
  const auto run_queries = [&](int thread) {
    for (int i = 0; i < kQueriesEach; ++i) {
      const std::string id = std::to_string(thread * kQueriesEach + i);
      hub.Record(UpdateOf("instant " + id, v1::OUTCOME_SOLVED));
      RisingQuery query(hub, id);
      query.AwaitReads(i % 3);
      query.tracked.Finish(UpdateOf(id, v1::OUTCOME_SOLVED));
    }
  };
  std::vector<std::jthread> solvers(kThreads);
  for (int thread = 0; thread < kThreads; ++thread)
    solvers[thread] = std::jthread(run_queries, thread);
  solvers.clear();
  hub.Close();
  follower.join();
  release.set_value();

  std::map<std::string, bool> ended;
  for (const v1::Update& update : seen) {
    EXPECT_FALSE(ended[update.query_id()]) << update.query_id();
    ended[update.query_id()] = update.outcome() == v1::OUTCOME_SOLVED;
  }
  EXPECT_THAT(ended, testing::Each(testing::Pair(testing::_, true)));
  EXPECT_EQ(ended.size(), 2 * kThreads * kQueriesEach);
}

}  // namespace
}  // namespace bracket::server
