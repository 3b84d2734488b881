#include <gtest/gtest.h>

#include <atomic>

#include "lib/runtime/kept.h"
#include "lib/runtime/resources.h"
#include "lib/runtime/status.h"

namespace bracket {
namespace {

TEST(Stop, FollowsItsParentAndItsDeadline) {
  Stop parent;
  const Stop child(parent, 1e300);
  EXPECT_FALSE(child.Reached());
  EXPECT_TRUE(Stop(parent, 0).Reached());
  parent.Request();
  EXPECT_TRUE(child.Reached());
}

TEST(MemoryBudget, ChargesAncestorsAndGivesBack) {
  const auto server = std::make_shared<MemoryBudget>(100);
  const auto query = std::make_shared<MemoryBudget>(1000, server);
  {
    const std::optional<Slab> slab = Slab::Make(query, 10);
    ASSERT_TRUE(slab);
    EXPECT_EQ(query->available(), 20);
    EXPECT_FALSE(Slab::Make(query, 3));
    EXPECT_FALSE(Slab::Make(query, 1e300));
  }
  EXPECT_EQ(server->used(), 0);
  EXPECT_EQ(query->used(), 0);
}

TEST(MemoryBudget, KeepsItsSpareForSmallUsers) {
  const auto server = std::make_shared<MemoryBudget>(1000, MemoryBudget::Spare{100, 10});
  const auto large = std::make_shared<MemoryBudget>(1000, server);
  const auto small = std::make_shared<MemoryBudget>(1000, server);
  EXPECT_EQ(large->available(), 900);
  const std::optional<Reservation> most = Reservation::Make(large, 900);
  ASSERT_TRUE(most);
  EXPECT_FALSE(Reservation::Make(large, 1));
  std::optional<Reservation> little = Reservation::Make(small, 6);
  ASSERT_TRUE(little);
  EXPECT_FALSE(little->Resize(11));
  EXPECT_TRUE(little->Resize(10));
  EXPECT_TRUE(IsCrowdedOut(OutOfMemory("tables", 890, *small)));
  EXPECT_FALSE(IsCrowdedOut(OutOfMemory("tables", 891, *small)));
}

TEST(MemoryBudget, EvictsIdleObjectsInOrderOfUseAndNeverInVain) {
  const auto budget = std::make_shared<MemoryBudget>(100, MemoryBudget::Spare{});
  std::vector<Kept<Reservation>> kept(4);
  for (Kept<Reservation>& place : kept) {
    place = {budget, std::make_shared<Reservation>(Reservation::Force(budget, 25)), 25};
  }
  const auto in_use = kept[0].Peek();
  kept[1].Use();
  EXPECT_EQ(budget->available(), 75);
  EXPECT_FALSE(Reservation::Make(budget, 76));
  EXPECT_EQ(budget->used(), 100);
  EXPECT_TRUE(Reservation::Make(budget, 1));
  EXPECT_TRUE(kept[0].Peek() && kept[1].Peek() && !kept[2].Peek() && kept[3].Peek());
}

TEST(Workers, PassesOnAnExceptionFromAnotherThread) {
  Workers workers(2);
  std::atomic<int> started = 0;
  const auto fail_on_both_threads = [&](int64_t) {
    for (++started; started < 2;) std::this_thread::yield();
    throw std::bad_alloc();
  };
  EXPECT_THROW(workers.ParallelFor(2, fail_on_both_threads), std::bad_alloc);
}

TEST(Workers, RunsEveryIterationOfNestedLoopsOnce) {
  Workers workers(3);
  std::vector<std::atomic<int>> runs(40 * 50);
  workers.ParallelFor(40, [&](int64_t outer) {
    workers.ParallelFor(50, [&](int64_t inner) { ++runs[outer * 50 + inner]; });
  });
  for (const std::atomic<int>& count : runs) EXPECT_EQ(count, 1);
}

}  // namespace
}  // namespace bracket
