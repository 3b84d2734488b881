#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "bracket/v1/bracket.pb.h"

namespace bracket::server {

// Watchers and histories share one copy of each update.
using SharedUpdate = std::shared_ptr<const v1::Update>;

// A copy of `update` without its assignment, choices, marginals and solutions.
SharedUpdate BriefUpdate(const v1::Update& update);

// The running updates of one query, thinned to a bounded number. The first and the latest stay.
class UpdateHistory {
 public:
  static constexpr int kMostUpdates = 128;

  // Keeps `update` if its bounds or method are news, or if it has been long since the last one.
  // `stamp` has to rise from call to call. Returns whether it was kept.
  bool Offer(const v1::Update& update, int64_t stamp);

  // Appends those whose stamp is above `stamp`, oldest first.
  void AppendSince(int64_t stamp, std::vector<SharedUpdate>& updates) const;

  // Null if there is none.
  const v1::Update* latest() const {
    return points_.empty() ? nullptr : points_.back().update.get();
  }

 private:
  struct Point {
    SharedUpdate update;
    int64_t stamp;
  };

  void DropMostCrowded();

  std::vector<Point> points_;
};

}  // namespace bracket::server
