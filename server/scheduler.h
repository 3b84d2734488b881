#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "lib/runtime/stop.h"

namespace bracket::server {

// Work for a Scheduler. Once submitted, it must live until it has finished or is withdrawn.
class Job {
 public:
  // `work` must not throw.
  explicit Job(std::function<void()> work) : work_(std::move(work)) {}

  // Waits until the work has finished, which is the result, or until `time` or a Wake.
  bool WaitUntil(Clock::time_point time);
  // Ends the current or the next wait. Thread-safe.
  void Wake();

 private:
  friend class Scheduler;
  void Finish();

  const std::function<void()> work_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool woken_ = false;
  bool finished_ = false;
};

// Runs jobs in order of arrival on a bounded set of threads, started on demand. Thread-safe.
class Scheduler {
 public:
  Scheduler(int workers, int queue_length) : workers_(workers), queue_length_(queue_length) {}
  // Waits for the jobs that are left.
  ~Scheduler();

  // UNAVAILABLE if the queue is full.
  absl::Status Submit(Job& job);
  // Takes `job` out of the queue. False if it has started.
  bool Withdraw(Job& job);

  // The jobs that are running or queued.
  int active() const;

 private:
  void Work();

  const int workers_;
  const int queue_length_;
  mutable std::mutex mutex_;
  std::condition_variable queued_;
  std::deque<Job*> queue_;
  int active_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace bracket::server
