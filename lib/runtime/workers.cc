#include "lib/runtime/workers.h"

#include "lib/runtime/stop.h"

namespace bracket {

Workers::~Workers() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    ++changes_;
  }
  changed_.notify_all();
  for (std::thread& thread : pool_) thread.join();
}

void Workers::ParallelFor(int64_t count, absl::FunctionRef<void(int64_t)> body) {
  if (threads_ <= 1 || count <= 1) {
    for (int64_t i = 0; i < count; ++i) body(i);
    return;
  }
  Loop loop{body, count};
  std::unique_lock lock(mutex_);
  while (pool_.size() + 1 < threads_) {
    pool_.emplace_back([this] {
      std::unique_lock own_lock(mutex_);
      HelpUntil(own_lock, 0, [this] { return closing_; });
    });
  }
  const int64_t number = ++opened_;
  open_.emplace_back(number, &loop);
  ++changes_;
  changed_.notify_all();
  while (loop.started < count) RunOne(loop, lock);
  HelpUntil(lock, number, [&] { return loop.finished == count; });
}

void Workers::HelpWhile(absl::FunctionRef<bool()> needed) {
  std::unique_lock lock(mutex_);
  const int64_t after = opened_;
  while (needed()) {
    if (!HelpOrLookOut(lock, after)) changed_.wait_for(lock, std::chrono::microseconds(500));
  }
}

void Workers::RunOne(Loop& loop, std::unique_lock<std::mutex>& lock) {
  const int64_t index = loop.started++;
  if (loop.started == loop.count) {
    std::erase_if(open_, [&](const auto& entry) { return entry.second == &loop; });
  }
  lock.unlock();
  loop.body(index);
  lock.lock();
  if (++loop.finished == loop.count) {
    ++changes_;
    changed_.notify_all();
  }
}

bool Workers::HelpOrLookOut(std::unique_lock<std::mutex>& lock, int64_t after) {
  if (!open_.empty() && open_.back().first > after) {
    RunOne(*open_.back().second, lock);
    return true;
  }
  // Waking a sleeping thread costs more than a mid-sized table, so look out briefly first.
  constexpr double kSpinSeconds = 2e-4;
  const int64_t seen = changes_;
  lock.unlock();
  const Clock::time_point start = Clock::now();
  while (changes_ == seen && SecondsSince(start) < kSpinSeconds) std::this_thread::yield();
  lock.lock();
  return changes_ != seen;
}

void Workers::HelpUntil(std::unique_lock<std::mutex>& lock, int64_t after,
                        absl::FunctionRef<bool()> done) {
  while (!done()) {
    if (!HelpOrLookOut(lock, after)) changed_.wait(lock);
  }
}

}  // namespace bracket
