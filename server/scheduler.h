#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "lib/runtime/memory.h"
#include "lib/runtime/stop.h"
#include "lib/runtime/thread_group.h"

namespace bracket::server {

// Work for a Scheduler. Once submitted, it must live until it has finished or is withdrawn.
class Job {
 public:
  // `turn` comes with the job's own stop, and also when the job has to give way. If that cut it
  // short, it returns false and is called again later. It must not throw.
  using Work = std::function<bool(const Stop& turn)>;

  // `memory_bytes` are reserved before each turn.
  Job(Work work, const Stop& stop, int64_t memory_bytes = 0)
      : work_(std::move(work)), stop_(stop), memory_bytes_(memory_bytes) {}

  // Waits until the work has finished, which is the result, or for `seconds` or a Wake.
  bool Wait(double seconds);
  // Ends the current or the next wait. Thread-safe.
  void Wake();

 private:
  friend class Scheduler;
  void GiveWay();
  void Finish();

  const Work work_;
  const Stop& stop_;
  const int64_t memory_bytes_;

  // Guarded by the scheduler's mutex. The first two are set for the length of a turn.
  std::optional<Stop> turn_;
  std::optional<ThreadGroup> threads_;
  Reservation memory_;
  Clock::time_point turn_start_;
  bool on_trial_ = false;
  bool had_trial_ = false;
  bool giving_way_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool woken_ = false;
  bool finished_ = false;
};

// Runs jobs in order of arrival on a bounded set of threads, started on demand. Thread-safe.
//
// Nobody knows beforehand which jobs are short. So one that finds every worker busy keeps its place
// in the queue and meanwhile gets a trial, on one of a few more threads. A short job ends there. A
// long one gives way after a while, or sooner to a newcomer, unless it has got a worker by then.
class Scheduler {
 public:
  struct Options {
    int workers = 1;
    int queue_length = 0;
    std::shared_ptr<MemoryBudget> memory;  // required
    int trial_places = 4;
    double shortest_trial_seconds = 0.1;
    double longest_trial_seconds = 1;
    // A job that has run this long, and is not alone, has its threads' priority lowered.
    double lower_after_seconds = 0.1;
  };
  struct Load {
    int running = 0;
    int queued = 0;  // on trial or not
  };

  explicit Scheduler(Options options) : options_(std::move(options)) {}
  // No job may be left.
  ~Scheduler();

  // UNAVAILABLE if the queue is full, unless the job goes on with work that was `admitted` before.
  absl::Status Submit(Job& job, bool admitted = false);
  // Takes `job` out of the queue. False if it is at work or has finished.
  bool Withdraw(Job& job);

  Load load() const;

 private:
  using Threads = std::list<std::thread>;

  void Work(Threads::iterator self);
  void Supervise();

  // These need `mutex_` held.
  void Dispatch();
  bool MakeRoomForTrial();
  bool StartTurn(Job& job);
  bool StartThread();
  void EndTurn(Job& job, bool finished);
  bool NeedsSupervision() const { return !queue_.empty() || at_work_.size() > 1; }

  const Options options_;
  mutable std::mutex mutex_;
  std::list<Job*> queue_;      // oldest first
  std::vector<Job*> at_work_;  // those that have a turn, oldest first
  int running_ = 0;            // of those, the ones that are not on trial
  std::deque<Job*> ready_;     // and the ones that no thread has picked up yet
  std::condition_variable has_ready_;
  int idle_threads_ = 0;
  Threads threads_;
  Threads retired_;
  std::thread supervisor_;
  std::condition_variable wake_supervisor_;
  bool supervising_ = false;
  bool closing_ = false;
};

}  // namespace bracket::server
