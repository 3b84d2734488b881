#include "lib/runtime/thread_group.h"

#include <sys/resource.h>
#include <unistd.h>

#include <utility>

namespace bracket {
namespace {

thread_local ThreadGroup* group_of_thread = nullptr;

// On Linux each thread has its own nice value, and the process' id names its first thread.
void LowerThread(pid_t thread) {
  constexpr int kNiceSteps = 10;
  setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, getpid()) + kNiceSteps);
}

}  // namespace

ThreadGroup::Member::Member(ThreadGroup* group) : group_(group) {
  if (group_ == nullptr) return;
  const std::lock_guard lock(group_->mutex_);
  place_ = group_->threads_.insert(group_->threads_.end(), gettid());
  if (group_->lowered_) LowerThread(*place_);
  group_of_thread = group_;
}

ThreadGroup::Member::~Member() {
  if (group_ == nullptr) return;
  const std::lock_guard lock(group_->mutex_);
  group_->threads_.erase(place_);
  group_of_thread = nullptr;
}

ThreadGroup* ThreadGroup::OfThisThread() { return group_of_thread; }

void ThreadGroup::Lower() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(lowered_, true)) return;
  for (const pid_t thread : threads_) LowerThread(thread);
}

bool ThreadGroup::lowered() const {
  const std::lock_guard lock(mutex_);
  return lowered_;
}

}  // namespace bracket
