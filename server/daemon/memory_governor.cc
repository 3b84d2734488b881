#include "server/daemon/memory_governor.h"

#include <malloc.h>

#include <algorithm>

#include "lib/runtime/stop.h"
#include "server/machine.h"

namespace bracket::server {

void MemoryGovernor::TuneAllocator(int64_t limit_bytes) {
  // A thread that shares an arena with a long query waits whenever that one is preempted inside
  // malloc, which at its low priority is for tens of milliseconds. So threads get their own.
  constexpr int64_t kArenas = 256;
  mallopt(M_ARENA_MAX, kArenas);
  // Left alone, each would keep up to 64 MB of freed memory at its end, out of malloc_trim's reach.
  const int64_t kept = std::clamp<int64_t>(limit_bytes / 8 / kArenas, 128 << 10, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(kept));
  mallopt(M_MMAP_THRESHOLD, static_cast<int>(4 * kept));
}

MemoryGovernor::MemoryGovernor(const ServerMemory& memory)
    : memory_(memory),
      own_(Reservation::Force(memory.budget(), memory.process_bytes())),
      thread_([this](const std::stop_token& stop) { Govern(stop); }) {}

void MemoryGovernor::Govern(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kTick(25);
  constexpr int kSlowestTrimShare = 20;  // trimming takes a twentieth of the time at most
  const int64_t limit = memory_.budget()->limit();
  Clock::time_point next_trim = Clock::now();
  for (; !stop.stop_requested(); std::this_thread::sleep_for(kTick)) {
    // Reservations that are not yet touched can hide freed memory, so nearness counts too.
    const bool worth_trimming = UnreservedBytes() > 0 || ProcessResidentBytes() > limit / 4 * 3;
    if (const Clock::time_point start = Clock::now(); worth_trimming && start >= next_trim) {
      malloc_trim(0);
      next_trim = start + 4 * kTick + kSlowestTrimShare * (Clock::now() - start);
    }
    // The program's own code may outweigh a very small budget, which must still serve.
    const int64_t excess = std::clamp<int64_t>(UnreservedBytes(), 0, limit / 2);
    excess_ = {};
    excess_ = Reservation::Force(memory_.budget(), excess);
  }
}

int64_t MemoryGovernor::UnreservedBytes() const {
  // Work that ends between the readings must not count as unreserved.
  const int64_t before = memory_.budget()->used();
  const int64_t resident = ProcessResidentBytes();
  return resident - (std::max(before, memory_.budget()->used()) - excess_.bytes());
}

}  // namespace bracket::server
