#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "lib/runtime/random.h"
#include "lib/runtime/stop.h"

namespace bracket::server {

// Gives each piece of work an id by which it can be stopped. Thread-safe.
class ActiveCalls {
 public:
  // Listed from construction to destruction.
  class Call {
   public:
    // `id` is from NewId.
    Call(ActiveCalls& calls, std::string id);
    ~Call();

    Stop& stop() { return stop_; }

   private:
    ActiveCalls& calls_;
    Stop stop_;
    const std::string id_;
  };

  ActiveCalls();

  std::string NewId();
  // False if no call has this id.
  bool StopOne(const std::string& id);
  // Stops later calls too.
  void StopAll() { all_.Request(); }
  bool all_stopped() const { return all_.Requested(); }

 private:
  Stop all_;
  std::mutex mutex_;
  Random ids_;  // so that an id from another server, or from before a restart, matches nothing
  std::map<std::string, Stop*> stops_;
};

}  // namespace bracket::server
