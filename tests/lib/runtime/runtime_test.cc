#include <gtest/gtest.h>

#include <atomic>

#include "lib/runtime/resources.h"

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
