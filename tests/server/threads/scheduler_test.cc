#include "server/scheduler.h"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <deque>

#include "lib/runtime/workers.h"

namespace bracket::server {
namespace {

constexpr double kNever = 3600;

void AwaitThat(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::microseconds(100));
}

// Runs until it is stopped, and counts its turns.
struct LongJob {
  explicit LongJob(int64_t bytes = 0)
      : job(
            [this](const Stop& turn) {
              ++turns;
              AwaitThat([&] { return turn.Requested(); });
              ++ended_turns;
              return stop.Requested();
            },
            stop, bytes) {}

  void End(Scheduler& scheduler) {
    stop.Request();
    while (!scheduler.Withdraw(job) && !job.Wait(0.001)) continue;
  }

  Stop stop;
  std::atomic<int> turns = 0;
  std::atomic<int> ended_turns = 0;
  Job job;
};

Scheduler::Options WithMemory(Scheduler::Options options) {
  options.memory = std::make_shared<MemoryBudget>(100);
  return options;
}

TEST(Scheduler, BoundsItsWorkersAndItsQueue) {
  Scheduler scheduler(WithMemory({.workers = 2, .queue_length = 2, .trial_places = 0}));
  std::deque<LongJob> jobs(6);
  for (int i = 0; i < 4; ++i) ASSERT_TRUE(scheduler.Submit(jobs[i].job).ok());
  EXPECT_TRUE(absl::IsUnavailable(scheduler.Submit(jobs[4].job)));
  EXPECT_TRUE(scheduler.Submit(jobs[5].job, /*admitted=*/true).ok());
  EXPECT_EQ(scheduler.load().running, 2);
  EXPECT_EQ(scheduler.load().queued, 3);
  EXPECT_FALSE(scheduler.Withdraw(jobs[1].job));
  EXPECT_TRUE(scheduler.Withdraw(jobs[2].job));

  jobs[3].job.Wake();
  EXPECT_FALSE(jobs[3].job.Wait(kNever));
  jobs[0].End(scheduler);
  AwaitThat([&] { return jobs[3].turns == 1; });
  for (const int i : {5, 1, 3}) jobs[i].End(scheduler);
  EXPECT_EQ(jobs[2].turns + jobs[4].turns + jobs[5].turns, 0);
  EXPECT_EQ(scheduler.load().running + scheduler.load().queued, 0);
}

TEST(Scheduler, WithNoQueueStillUsesAFreeWorker) {
  Scheduler scheduler(WithMemory({.workers = 1, .queue_length = 0}));
  std::deque<LongJob> jobs(2);
  EXPECT_TRUE(scheduler.Submit(jobs[0].job).ok());
  EXPECT_TRUE(absl::IsUnavailable(scheduler.Submit(jobs[1].job)));
  jobs[0].End(scheduler);
}

TEST(Scheduler, ShortJobPassesLongOnesThatFillEveryPlace) {
  Scheduler scheduler(WithMemory({.workers = 1,
                                  .queue_length = 9,
                                  .trial_places = 1,
                                  .shortest_trial_seconds = 0,
                                  .longest_trial_seconds = kNever}));
  std::deque<LongJob> jobs(2);
  for (LongJob& job : jobs) ASSERT_TRUE(scheduler.Submit(job.job).ok());
  const Stop stop;
  Job quick([](const Stop&) { return true; }, stop);
  ASSERT_TRUE(scheduler.Submit(quick).ok());
  EXPECT_TRUE(quick.Wait(kNever));

  // The job that gave way kept its place in the queue.
  AwaitThat([&] { return jobs[1].ended_turns == 1; });
  jobs[0].End(scheduler);
  AwaitThat([&] { return jobs[1].turns == 2; });
  jobs[1].End(scheduler);
}

TEST(Scheduler, TrialEndsByItselfOrGoesOnWithAFreeWorker) {
  for (const double longest : {0.0, kNever}) {
    Scheduler scheduler(
        WithMemory({.workers = 1, .queue_length = 1, .longest_trial_seconds = longest}));
    std::deque<LongJob> jobs(2);
    for (LongJob& job : jobs) ASSERT_TRUE(scheduler.Submit(job.job).ok());
    const int turns = longest == 0 ? 2 : 1;
    AwaitThat([&] { return jobs[1].ended_turns == turns - 1; });
    jobs[0].End(scheduler);
    AwaitThat([&] { return scheduler.load().queued == 0; });
    jobs[1].End(scheduler);
    EXPECT_EQ(jobs[1].turns, turns);
  }
}

TEST(Scheduler, JobWaitsForMemoryAndLetsSmallerOnesBy) {
  Scheduler scheduler(WithMemory({.workers = 3, .queue_length = 3}));
  LongJob first(70);
  LongJob large(70);
  LongJob small(30);
  for (LongJob* job : {&first, &large, &small}) ASSERT_TRUE(scheduler.Submit(job->job).ok());
  AwaitThat([&] { return small.turns == 1; });
  EXPECT_EQ(large.turns, 0);
  first.End(scheduler);
  AwaitThat([&] { return large.turns == 1; });
  large.End(scheduler);
  small.End(scheduler);
}

TEST(Scheduler, LowersEveryThreadOfALongJobAndNoLaterJob) {
  const auto niceness = [] { return getpriority(PRIO_PROCESS, gettid()); };
  const int usual = niceness();
  if (usual == 19) GTEST_SKIP() << "the priority cannot go lower";
  Scheduler scheduler(WithMemory({.workers = 2, .queue_length = 1, .lower_after_seconds = 0}));
  const Stop stop;
  std::atomic<int> lowered = 0;
  Job both(
      [&](const Stop&) {
        Workers(2).ParallelFor(2, [&](int64_t) {
          AwaitThat([&] { return niceness() > usual; });
          ++lowered;
          AwaitThat([&] { return lowered == 2; });
        });
        return true;
      },
      stop);
  LongJob other;
  ASSERT_TRUE(scheduler.Submit(both).ok() && scheduler.Submit(other.job).ok());
  EXPECT_TRUE(both.Wait(kNever));
  other.End(scheduler);

  int seen = 0;
  Job later([&](const Stop&) { return seen = niceness(), true; }, stop);
  ASSERT_TRUE(scheduler.Submit(later).ok() && later.Wait(kNever));
  EXPECT_EQ(seen, usual);
}

TEST(Scheduler, KeepsItsBoundsUnderManyCallers) {
  const Scheduler::Options options =
      WithMemory({.workers = 2, .queue_length = 4, .trial_places = 1, .shortest_trial_seconds = 0});
  Scheduler scheduler(options);
  std::atomic<int> at_work = 0;
  std::atomic<int> finished = 0;
  Workers(8).ParallelFor(400, [&](int64_t i) {
    const Stop stop;
    bool done = false;
    Job job(
        [&](const Stop& turn) {
          EXPECT_LE(++at_work, options.workers + 2 * options.trial_places);
          std::this_thread::sleep_for(std::chrono::microseconds(i % 7 * 50));
          --at_work;
          return done = !turn.Requested();
        },
        stop, i % 40);
    if (!scheduler.Submit(job, i % 2 == 0).ok() || (i % 5 == 0 && scheduler.Withdraw(job))) return;
    EXPECT_TRUE(job.Wait(kNever) && done);
    ++finished;
  });
  EXPECT_GE(finished, 160);
  EXPECT_EQ(options.memory->used(), 0);
}

}  // namespace
}  // namespace bracket::server
