#include "client/terms.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <random>

namespace bracket::remote {

using std::chrono::milliseconds;

Terms Terms::Of(const CallOptions& options) {
  const Terms endless{.cancel = options.cancel};
  return options.timeout ? endless.Within(*options.timeout) : endless;
}

Terms Terms::Within(milliseconds time) const {
  constexpr milliseconds kCentury = std::chrono::hours(24 * 365 * 100);  // the clock's range is 292
  return {std::min(deadline, Clock::now() + std::min(time, kCentury)), cancel};
}

void Terms::Sleep(milliseconds time) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, cancel, Within(time).deadline,
                                           [] { return false; });
}

bool Retries::Pause(const Terms& terms) {
  if (used_ >= total_) return false;
  const milliseconds pause = std::clamp(used_, milliseconds(5), milliseconds(400));
  if (Terms::Clock::now() + pause >= terms.deadline) return false;
  used_ += pause;
  // Clients that a replica dropped together should not all come back together.
  terms.Sleep(pause - milliseconds(std::random_device()() % (pause.count() / 4)));
  return true;
}

}  // namespace bracket::remote
