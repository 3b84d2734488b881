#include "server/pacer.h"

#include <algorithm>

namespace bracket::server {
namespace {

// Bounds move most at the start, so the interval grows with the query's age between these two.
constexpr double kShortestInterval = 0.002;
constexpr double kLongestInterval = 0.05;
// Updates without a change tell the client the query's id, and then that it is still alive.
constexpr double kFirstHeartbeat = 0.1;
constexpr double kHeartbeat = 0.5;
// A number takes well under a microsecond to copy and print, so this spends under 1% of a core.
constexpr double kSecondsPerNumber = 1e-4;

}  // namespace

Pacer::Pacer(int64_t detail_size)
    : detail_interval_(kSecondsPerNumber * detail_size),
      latest_(kFirstHeartbeat),
      earliest_detail_(detail_interval_) {}

bool Pacer::RecordUpdate(double now, bool changed) {
  earliest_ = now + std::clamp(now / 2, kShortestInterval, kLongestInterval);
  latest_ = now + kHeartbeat;
  detail_changed_ |= changed;
  if (!detail_changed_ || now < earliest_detail_) return false;
  detail_changed_ = false;
  earliest_detail_ = now + detail_interval_;
  return true;
}

}  // namespace bracket::server
