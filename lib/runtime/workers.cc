#include "lib/runtime/workers.h"

#include <system_error>

#include "lib/runtime/stop.h"
#include "lib/runtime/thread_group.h"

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
  StartPool();
  const int64_t number = ++opened_;
  open_.emplace_back(number, &loop);
  ++changes_;
  changed_.notify_all();
  while (loop.started < count) RunOne(loop, lock);
  HelpUntil(lock, number, [&] { return loop.finished == count; });
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void Workers::StartPool() {
  try {
    while (pool_.size() + 1 < threads_) {
      pool_.emplace_back([this, group = ThreadGroup::OfThisThread()] {
        const ThreadGroup::Member member(group);
        std::unique_lock lock(mutex_);
        HelpUntil(lock, 0, [this] { return closing_; });
      });
    }
  } catch (const std::system_error&) {
    // The system has no more threads to give, and those that there are can do the work.
  }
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
  std::exception_ptr failure;
  try {
    loop.body(index);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (!loop.failure) loop.failure = failure;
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
