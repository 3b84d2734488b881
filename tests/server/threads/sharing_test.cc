// What queries share, used from many threads at once.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "lib/runtime/kept.h"
#include "lib/runtime/random.h"
#include "lib/runtime/workers.h"
#include "lib/solve/board.h"
#include "server/active_calls.h"
#include "server/registry.h"
#include "server/watch/hub.h"

namespace bracket::server {
namespace {

void OnThreads(int count, absl::FunctionRef<void(int)> body) {
  std::vector<std::jthread> threads(count);
  for (int i = 0; i < count; ++i) threads[i] = std::jthread(body, i);
}

TEST(Sharing, RegistryHandlesOutliveEveryChange) {
  Registry registry;
  OnThreads(4, [&](int thread) {
    Random random(thread);
    for (int i = 0; i < 500; ++i) {
      const std::string name = std::to_string(random.Below(3));
      ServedModel model;
      model.summary.set_name(name);
      const absl::StatusOr<ModelHandle> found = registry.Find(name);
      const absl::Status changed =
          i % 3 == 0 ? registry.Remove(name)
                     : registry.Add(std::make_shared<const ServedModel>(model), i % 3 == 1);
      EXPECT_TRUE(changed.ok() || i % 3 != 1);
      EXPECT_TRUE(!found.ok() || (*found)->summary.name() == name);
      EXPECT_LE(registry.List("", 10).size(), 3);
    }
  });
}

TEST(Sharing, BoardOnlyTightens) {
  constexpr int kVariables = 20;
  Model model;
  model.domains.assign(kVariables, 2);
  for (int variable = 0; variable < kVariables; ++variable) {
    model.factors.push_back({{variable}, {0, 1}});
  }
  const Query query;
  Board board(model, query);
  Stop stop;
  board.Open(stop, [&] { board.Read(false); });
  OnThreads(4, [&](int thread) {
    Random random(thread);
    Answer before = board.Read(true);
    for (int i = 0; i < 500; ++i) {
      Assignment assignment(kVariables);
      for (int& state : assignment) state = random.Below(2);
      board.OfferAssignment(assignment);
      board.OfferUpper(kVariables + random.Uniform());
      board.SetMethod(std::to_string(i));
      const Answer now = board.Read(true);
      EXPECT_TRUE(now.log_lower >= before.log_lower && now.log_upper <= before.log_upper);
      EXPECT_EQ(now.log_lower, std::accumulate(now.assignment.begin(), now.assignment.end(), 0));
      before = now;
    }
  });
}

TEST(Sharing, WatchersGetEveryLastUpdate) {
  constexpr int kQueries = 100;
  WatchHub hub({.tick = std::chrono::milliseconds(1)});
  ActiveCalls calls;
  const std::unique_ptr<WatchHub::Subscription> watchers[] = {hub.Subscribe({}).value(),
                                                              hub.Subscribe({}).value()};
  OnThreads(4, [&](int thread) {
    int lasts = 0;
    const auto count = [&](const v1::Update& update) {
      if (update.outcome() == v1::OUTCOME_RUNNING) calls.StopOne(update.query_id());
      return (lasts += update.outcome() != v1::OUTCOME_RUNNING) < 2 * kQueries;
    };
    if (thread < 2) {
      EXPECT_TRUE(absl::IsCancelled(watchers[thread]->Follow([] { return false; }, count)));
      return;
    }
    for (int i = 0; i < kQueries; ++i) {
      v1::Update update;
      update.set_query_id(calls.NewId());
      update.set_outcome(v1::OUTCOME_RUNNING);
      const ActiveCalls::Call call(calls, update.query_id());
      WatchHub::Tracked tracked = hub.Track(update, [update] { return update; });
      std::this_thread::sleep_for(std::chrono::microseconds(i * 20));
      update.set_outcome(v1::OUTCOME_SOLVED);
      if (i % 2 == 0) tracked.Finish(update);
    }
  });
}

TEST(Sharing, BudgetEvictsOnlyWhatIsIdleAndKeepsItsLimit) {
  const auto budget = std::make_shared<MemoryBudget>(1000, MemoryBudget::Spare{100, 10});
  OnThreads(4, [&](int thread) {
    Random random(thread);
    std::vector<Kept<Reservation>> kept(8);
    for (int i = 0; i < 2000; ++i) {
      Kept<Reservation>& place = kept[random.Below(8)];
      const std::shared_ptr<const Reservation> held = place.Use();
      std::optional<Reservation> made = Reservation::Make(budget, 200);
      EXPECT_LE(budget->used(), 1000);
      EXPECT_EQ(place.Peek(), held);
      if (made) place = {budget, std::make_shared<Reservation>(*std::move(made)), 200};
    }
  });
  EXPECT_GT(budget->shelf()->counts().evictions, 0);
  EXPECT_EQ(budget->used(), 0);
}

}  // namespace
}  // namespace bracket::server
