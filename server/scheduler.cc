#include "server/scheduler.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace bracket::server {

bool Job::WaitUntil(Clock::time_point time) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, time, [&] { return finished_ || std::exchange(woken_, false); });
  return finished_;
}

void Job::Wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  changed_.notify_one();
}

void Job::Finish() {
  // Notifies under the lock, because the waiter destroys the job as soon as it can see this.
  const std::lock_guard lock(mutex_);
  finished_ = true;
  changed_.notify_one();
}

Scheduler::~Scheduler() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  queued_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

absl::Status Scheduler::Submit(Job& job) {
  {
    const std::lock_guard lock(mutex_);
    if (active_ >= workers_ + queue_length_) {
      return absl::UnavailableError(absl::StrCat("the server is busy: ", workers_,
                                                 " queries are running and ", queue_length_,
                                                 " are waiting; try again later"));
    }
    if (threads_.size() < std::min(active_ + 1, workers_))
      threads_.emplace_back([this] { Work(); });
    queue_.push_back(&job);
    ++active_;
  }
  queued_.notify_one();
  return absl::OkStatus();
}

bool Scheduler::Withdraw(Job& job) {
  const std::lock_guard lock(mutex_);
  if (std::erase(queue_, &job) == 0) return false;
  --active_;
  return true;
}

int Scheduler::active() const {
  const std::lock_guard lock(mutex_);
  return active_;
}

void Scheduler::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    queued_.wait(lock, [&] { return closing_ || !queue_.empty(); });
    if (queue_.empty()) return;
    Job& job = *queue_.front();
    queue_.pop_front();
    lock.unlock();
    job.work_();
    lock.lock();
    --active_;
    job.Finish();
  }
}

}  // namespace bracket::server
