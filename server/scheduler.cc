#include "server/scheduler.h"

#include <algorithm>
#include <limits>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"

namespace bracket::server {

bool Job::Wait(double seconds) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::duration<double>(seconds),
                    [&] { return finished_ || std::exchange(woken_, false); });
  return finished_;
}

void Job::Wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  changed_.notify_one();
}

void Job::GiveWay() {
  giving_way_ = true;
  turn_->Request();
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
  has_ready_.notify_all();
  wake_supervisor_.notify_all();
  if (supervisor_.joinable()) supervisor_.join();
  for (std::thread& thread : threads_) thread.join();
  for (std::thread& thread : retired_) thread.join();
}

absl::Status Scheduler::Submit(Job& job, bool admitted) {
  const std::lock_guard lock(mutex_);
  const bool no_place = !admitted && queue_.size() >= options_.queue_length;
  queue_.push_back(&job);
  job.had_trial_ = no_place;  // it then takes a free worker, or nothing
  Dispatch();
  if (no_place && !job.turn_) {
    queue_.pop_back();
    return absl::UnavailableError(absl::StrCat("the server is busy: ", running_,
                                               " queries are running and ", queue_.size(),
                                               " are waiting; try again later"));
  }
  if (NeedsSupervision() && !std::exchange(supervising_, true)) {
    try {
      if (!supervisor_.joinable()) supervisor_ = std::thread([this] { Supervise(); });
    } catch (const std::system_error&) {
      supervising_ = false;  // the next job tries again
    }
    wake_supervisor_.notify_one();
  }
  return absl::OkStatus();
}

bool Scheduler::Withdraw(Job& job) {
  const std::lock_guard lock(mutex_);
  return !job.turn_ && queue_.remove(&job) > 0;
}

Scheduler::Load Scheduler::load() const {
  const std::lock_guard lock(mutex_);
  return {running_, static_cast<int>(queue_.size())};
}

void Scheduler::Dispatch() {
  // A job that waits for memory does not hold up smaller ones.
  int64_t refused_bytes = std::numeric_limits<int64_t>::max();
  const auto start = [&](Job& job) {
    if (job.memory_bytes_ < refused_bytes && StartTurn(job)) return true;
    refused_bytes = std::min(refused_bytes, job.memory_bytes_);
    return false;
  };
  for (auto next = queue_.begin(); next != queue_.end() && running_ < options_.workers;) {
    Job& job = **next;
    if (job.turn_ ? job.giving_way_ : !start(job)) {
      ++next;
      continue;
    }
    job.on_trial_ = false;
    ++running_;
    next = queue_.erase(next);
  }
  if (running_ < options_.workers) return;
  // The newest goes first, so that a burst of long jobs does not stand before a short one.
  for (auto next = queue_.rbegin(); next != queue_.rend(); ++next) {
    Job& job = **next;
    if (job.had_trial_ || job.memory_bytes_ >= refused_bytes) continue;
    if (!MakeRoomForTrial()) return;
    job.on_trial_ = job.had_trial_ = start(job);
  }
}

bool Scheduler::MakeRoomForTrial() {
  // A newcomer does not wait for the job that gives way to it, up to twice the places in all.
  if (std::ssize(at_work_) - running_ >= 2 * options_.trial_places) return false;
  const auto staying = [](const Job* job) { return job->on_trial_ && !job->giving_way_; };
  if (std::count_if(at_work_.begin(), at_work_.end(), staying) < options_.trial_places) return true;
  Job& oldest = **std::find_if(at_work_.begin(), at_work_.end(), staying);
  if (SecondsSince(oldest.turn_start_) < options_.shortest_trial_seconds) return false;
  oldest.GiveWay();
  return true;
}

bool Scheduler::StartTurn(Job& job) {
  std::optional<Reservation> memory =
      Reservation::Make(options_.memory, static_cast<double>(job.memory_bytes_));
  if (!memory || (idle_threads_ <= std::ssize(ready_) && !StartThread())) return false;
  job.memory_ = *std::move(memory);
  job.turn_.emplace(job.stop_, std::numeric_limits<double>::infinity());
  job.threads_.emplace();
  job.turn_start_ = Clock::now();
  at_work_.push_back(&job);
  ready_.push_back(&job);
  has_ready_.notify_one();
  return true;
}

bool Scheduler::StartThread() {
  const auto self = threads_.emplace(threads_.end());
  try {
    *self = std::thread([this, self] { Work(self); });
  } catch (const std::system_error&) {
    threads_.erase(self);
    return false;
  }
  ++idle_threads_;
  return true;
}

void Scheduler::EndTurn(Job& job, bool finished) {
  std::erase(at_work_, &job);
  job.turn_.reset();
  job.threads_.reset();
  job.memory_ = {};
  job.giving_way_ = false;
  if (!std::exchange(job.on_trial_, false)) --running_;
  if (!finished) return;
  queue_.remove(&job);
  job.Finish();
}

void Scheduler::Work(Threads::iterator self) {
  std::unique_lock lock(mutex_);
  while (true) {
    has_ready_.wait(lock, [&] { return closing_ || !ready_.empty(); });
    if (ready_.empty()) return;
    Job& job = *ready_.front();
    ready_.pop_front();
    --idle_threads_;
    lock.unlock();
    bool finished = false;
    {
      const ThreadGroup::Member member(&*job.threads_);
      finished = job.work_(*job.turn_);
    }
    lock.lock();
    const bool lowered = job.threads_->lowered();
    EndTurn(job, finished || !job.giving_way_);
    if (lowered) {
      // New threads would inherit its priority too, so the supervisor dispatches in its place.
      retired_.splice(retired_.end(), threads_, self);
      wake_supervisor_.notify_one();
      return;
    }
    ++idle_threads_;
    Dispatch();
  }
}

void Scheduler::Supervise() {
  constexpr std::chrono::milliseconds kTick(10);
  std::unique_lock lock(mutex_);
  while (!closing_) {
    for (Job* job : at_work_) {
      const double seconds = SecondsSince(job->turn_start_);
      if (seconds >= options_.lower_after_seconds && at_work_.size() > 1) job->threads_->Lower();
      if (seconds >= options_.longest_trial_seconds && job->on_trial_) job->GiveWay();
    }
    Dispatch();
    supervising_ = NeedsSupervision();
    if (Threads ended = std::exchange(retired_, {}); !ended.empty()) {
      lock.unlock();
      for (std::thread& thread : ended) thread.join();
      lock.lock();
    } else if (supervising_) {
      wake_supervisor_.wait_for(lock, kTick);
    } else {
      wake_supervisor_.wait(lock);
    }
  }
}

}  // namespace bracket::server
