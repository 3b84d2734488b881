#pragma once

#include <thread>

#include "server/server_memory.h"

namespace bracket::server {

// Keeps the process' resident memory near the budget, until it is destroyed. It has the allocator
// give freed memory back, and charges the budget for whatever is resident and was never reserved.
// A process has one at most.
class MemoryGovernor {
 public:
  // Sets up the allocator. Call it before any thread starts.
  static void TuneAllocator(int64_t limit_bytes);

  explicit MemoryGovernor(const ServerMemory& memory);

 private:
  void Govern(const std::stop_token& stop);
  int64_t UnreservedBytes() const;

  const ServerMemory& memory_;
  Reservation own_;     // the process' usual share
  Reservation excess_;  // and what it takes beyond that
  std::jthread thread_;
};

}  // namespace bracket::server
