#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"

namespace bracket {

// The threads of one query, the caller's included. They start on first use.
class Workers {
 public:
  explicit Workers(int threads) : threads_(threads) {}
  ~Workers();

  int threads() const { return threads_; }

  // Runs body(0) to body(count - 1), started in that order, on this thread and on any idle ones.
  // May be nested, and called from several threads at once. If a body throws, the others still run,
  // and this thread then throws the first exception.
  void ParallelFor(int64_t count, absl::FunctionRef<void(int64_t)> body);

  // From inside a loop's body: helps with the loops of other threads for as long as `needed` holds.
  void HelpWhile(absl::FunctionRef<bool()> needed);

 private:
  struct Loop {
    absl::FunctionRef<void(int64_t)> body;
    int64_t count;
    int64_t started = 0;
    int64_t finished = 0;
    std::exception_ptr failure;
  };

  void StartPool();
  // Runs one iteration of `loop`, which must have some left, with `lock` released meanwhile.
  void RunOne(Loop& loop, std::unique_lock<std::mutex>& lock);
  // Runs an iteration of a loop opened after `after` others, or else spins for a moment. False if
  // nothing has changed, so that the caller may sleep.
  bool HelpOrLookOut(std::unique_lock<std::mutex>& lock, int64_t after);
  void HelpUntil(std::unique_lock<std::mutex>& lock, int64_t after, absl::FunctionRef<bool()> done);

  const int threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<int64_t> changes_ = 0;
  int64_t opened_ = 0;
  std::vector<std::pair<int64_t, Loop*>> open_;  // with iterations not yet started, oldest first
  bool closing_ = false;
  std::vector<std::thread> pool_;
};

}  // namespace bracket
