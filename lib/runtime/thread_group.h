#pragma once

#include <sys/types.h>

#include <list>
#include <mutex>

namespace bracket {

// The threads that do one job, whose priority can be lowered together. The threads of Workers join
// the group of the thread that starts them. Thread-safe; it must outlive its members.
class ThreadGroup {
 public:
  // The constructing thread belongs to `group`, which may be null, until destruction.
  class Member {
   public:
    explicit Member(ThreadGroup* group);
    Member(const Member&) = delete;
    ~Member();

   private:
    ThreadGroup* const group_;
    std::list<pid_t>::iterator place_;
  };

  // Null for a thread in no group.
  static ThreadGroup* OfThisThread();

  // Gives present and later members about a tenth of another thread's share of a busy core. Only
  // a privileged process could undo that, so a former member should not take up other work.
  void Lower();
  bool lowered() const;

 private:
  mutable std::mutex mutex_;
  std::list<pid_t> threads_;
  bool lowered_ = false;
};

}  // namespace bracket
