#include "lib/solve/heuristic_cache.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"

namespace bracket {
namespace {

HeuristicSummary SummaryOf(const HeuristicCache::Key& key, const Heuristic& heuristic,
                           int64_t uses) {
  const MiniBucketTree& tree = *heuristic.tree;
  return {.task = key.task,
          .algorithm = key.settings.algorithm,
          .observed_variables = static_cast<int>(key.evidence.size()),
          .width_used = tree.plan().width,
          .exact = tree.plan().exact,
          .log_upper = tree.LogBound(),
          .table_bytes = tree.bytes(),
          .lookahead_bytes = heuristic.guide.LookaheadBytes(),
          .uses = uses};
}

}  // namespace

HeuristicCache::Entry& HeuristicCache::Touch(const Key& key) {
  const auto entry = std::find_if(entries_.begin(), entries_.end(),
                                  [&](const Entry& other) { return other.key == key; });
  if (entry == entries_.end()) return entries_.emplace_front(Entry{key});
  entries_.splice(entries_.begin(), entries_, entry);
  return entries_.front();
}

HeuristicCache::Result HeuristicCache::Build(Entry& entry, std::unique_lock<std::mutex>& lock,
                                             absl::FunctionRef<Result()> build) {
  constexpr size_t kMostEntries = 16;
  Result result;
  {
    entry.building = true;
    lock.unlock();
    const absl::Cleanup finish = [&] {
      lock.lock();
      entry.building = false;
      built_.notify_all();
    };
    result = build();
  }
  if (result.ok()) {
    ++compilations_;
    const std::shared_ptr<const Heuristic> old = entry.heuristic.Peek();
    const bool better = !old || (*result)->tree->LogBound() <= old->tree->LogBound();
    result = better ? Keep(entry, *std::move(result)) : old;
  }
  for (auto other = entries_.end(); other != entries_.begin();) {
    --other;
    const bool surplus = entries_.size() > kMostEntries && &*other != &entry;
    if (!other->building && (surplus || !other->heuristic.Peek())) other = entries_.erase(other);
  }
  return result;
}

std::shared_ptr<const Heuristic> HeuristicCache::Keep(Entry& entry,
                                                      std::shared_ptr<const Heuristic> heuristic) {
  // The tree's copy of the graph outlives the query that made it, and so needs a reservation.
  const int64_t graph_bytes = heuristic->tree->graph().Bytes();
  const int64_t bytes = heuristic->tree->bytes() + graph_bytes;
  if (memory_ && memory_->shelf()) {
    heuristic = WithReservation(std::move(heuristic), Reservation::Force(memory_, graph_bytes));
  }
  entry.heuristic = Kept<Heuristic>(memory_, heuristic, bytes);
  return heuristic;
}

HeuristicCache::Result HeuristicCache::Get(const Key& key, const Stop& stop,
                                           absl::FunctionRef<Result()> build) {
  std::unique_lock lock(mutex_);
  for (;;) {
    Entry& entry = Touch(key);
    const std::shared_ptr<const Heuristic> held = entry.heuristic.Use();
    if (held || !entry.building) {
      ++entry.uses;
      if (held) return held;
      entry.effort = 0;
      return Build(entry, lock, build);
    }
    if (stop.Reached()) return absl::CancelledError("stopped while the tables were being compiled");
    built_.wait_for(lock, std::chrono::milliseconds(2));
  }
}

HeuristicCache::Result HeuristicCache::Grow(const Key& key, double effort,
                                            absl::FunctionRef<Result()> build) {
  std::unique_lock lock(mutex_);
  Entry& entry = Touch(key);
  if (entry.building) return nullptr;
  const std::shared_ptr<const Heuristic> held = entry.heuristic.Peek();
  if (held && (held->tree->plan().exact || effort < 2 * entry.effort)) return held;
  Result result = Build(entry, lock, build);
  if (result.ok()) entry.effort = effort;
  return result;
}

std::optional<Order> HeuristicCache::order() const {
  const std::lock_guard lock(mutex_);
  return order_;
}

void HeuristicCache::OfferOrder(const Order& order) {
  const std::lock_guard lock(mutex_);
  if (!order_ || std::pair(order.total_size, order.induced_width) <
                     std::pair(order_->total_size, order_->induced_width)) {
    order_ = order;
  }
}

std::vector<int> HeuristicCache::search_order() const {
  const std::lock_guard lock(mutex_);
  return search_order_;
}

void HeuristicCache::SetSearchOrder(std::vector<int> variables) {
  const std::lock_guard lock(mutex_);
  search_order_ = std::move(variables);
}

HeuristicSummary HeuristicCache::Summarize(const Key& key, const Heuristic& heuristic) const {
  const std::lock_guard lock(mutex_);
  const auto entry = std::find_if(entries_.begin(), entries_.end(),
                                  [&](const Entry& other) { return other.key == key; });
  return SummaryOf(key, heuristic, entry == entries_.end() ? 1 : entry->uses);
}

void HeuristicCache::Describe(ModelSummary& summary) const {
  const std::lock_guard lock(mutex_);
  summary.compilations = compilations_;
  for (const Entry& entry : entries_) {
    if (const std::shared_ptr<const Heuristic> held = entry.heuristic.Peek())
      summary.heuristics.push_back(SummaryOf(entry.key, *held, entry.uses));
  }
}

}  // namespace bracket
