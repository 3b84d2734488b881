#pragma once

#include <cstdint>

namespace bracket::server {

// Decides when a stream sends, so that its cost stays a small share of the solve however often the
// answer changes. Times are seconds since the query was accepted.
class Pacer {
 public:
  // `detail_size` is how many numbers the assignment or the marginals have.
  explicit Pacer(int64_t detail_size);

  // When the next update is due, given whether the answer has changed since the last.
  double NextUpdate(bool changed) const { return changed ? earliest_ : latest_; }

  // Records an update at `now`, and returns whether it should carry the assignment or marginals.
  bool RecordUpdate(double now, bool changed);

 private:
  const double detail_interval_;
  double earliest_ = 0;
  double latest_;
  double earliest_detail_;
  bool detail_changed_ = false;
};

}  // namespace bracket::server
