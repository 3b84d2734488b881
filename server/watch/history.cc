#include "server/watch/history.h"

#include <cmath>
#include <limits>

namespace bracket::server {
namespace {

constexpr double kSignOfLifeSeconds = 0.5;

bool SameProgress(const v1::Update& a, const v1::Update& b) {
  return a.log_lower() == b.log_lower() && a.log_upper() == b.log_upper() &&
         a.utility_lower() == b.utility_lower() && a.utility_upper() == b.utility_upper() &&
         a.method() == b.method();
}

}  // namespace

// Field by field, since a whole copy would cost as much as the long lists do.
SharedUpdate BriefUpdate(const v1::Update& update) {
  auto brief = std::make_shared<v1::Update>();
  brief->set_query_id(update.query_id());
  brief->set_model(update.model());
  brief->set_model_digest(update.model_digest());
  brief->set_task(update.task());
  brief->set_elapsed_seconds(update.elapsed_seconds());
  brief->set_outcome(update.outcome());
  brief->set_stop_reason(update.stop_reason());
  brief->set_log_lower(update.log_lower());
  brief->set_log_upper(update.log_upper());
  brief->set_nodes(update.nodes());
  brief->set_method(update.method());
  *brief->mutable_warnings() = update.warnings();
  if (update.has_log_estimate()) brief->set_log_estimate(update.log_estimate());
  if (update.has_width_used()) brief->set_width_used(update.width_used());
  if (update.has_converged()) brief->set_converged(update.converged());
  if (update.has_sampling()) *brief->mutable_sampling() = update.sampling();
  if (update.has_utility_lower()) brief->set_utility_lower(update.utility_lower());
  if (update.has_utility_upper()) brief->set_utility_upper(update.utility_upper());
  if (update.has_proved_rank_count()) brief->set_proved_rank_count(update.proved_rank_count());
  if (update.has_cost()) brief->set_cost(update.cost());
  if (update.has_cost_bound()) brief->set_cost_bound(update.cost_bound());
  if (update.has_case_id()) brief->set_case_id(update.case_id());
  if (update.has_row()) brief->set_row(update.row());
  if (update.has_error()) brief->set_error(update.error());
  return brief;
}

bool UpdateHistory::Offer(const v1::Update& update, int64_t stamp) {
  if (const v1::Update* last = latest(); last != nullptr && SameProgress(*last, update)) {
    if (update.elapsed_seconds() < last->elapsed_seconds() + kSignOfLifeSeconds) return false;
    // A level stretch needs only its two ends.
    if (points_.size() > 1 && SameProgress(*points_.end()[-2].update, update)) points_.pop_back();
  }
  points_.push_back({BriefUpdate(update), stamp});
  if (points_.size() > kMostUpdates) DropMostCrowded();
  return true;
}

void UpdateHistory::AppendSince(int64_t stamp, std::vector<SharedUpdate>& updates) const {
  auto point = points_.end();
  while (point != points_.begin() && point[-1].stamp > stamp) --point;
  for (; point != points_.end(); ++point) updates.push_back(point->update);
}

// Spacing is judged by the root of the time, since bounds move most at the start.
void UpdateHistory::DropMostCrowded() {
  const auto place = [&](size_t i) { return std::sqrt(points_[i].update->elapsed_seconds()); };
  size_t crowded = 1;
  double least = std::numeric_limits<double>::infinity();
  for (size_t i = 1; i + 1 < points_.size(); ++i) {
    if (const double room = place(i + 1) - place(i - 1); room < least) {
      least = room;
      crowded = i;
    }
  }
  points_.erase(points_.begin() + crowded);
}

}  // namespace bracket::server
