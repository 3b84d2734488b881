#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "lib/order/order.h"
#include "lib/runtime/kept.h"
#include "lib/solve/compiled_model.h"
#include "lib/solve/heuristic.h"

namespace bracket {

// What a model keeps between queries: its best order, and heuristics, which the memory budget may
// evict while no query uses them. Thread-safe.
class HeuristicCache {
 public:
  struct Key {
    Task task;
    Settings settings;
    Evidence evidence;

    friend bool operator==(const Key&, const Key&) = default;
  };
  using Result = absl::StatusOr<std::shared_ptr<const Heuristic>>;

  explicit HeuristicCache(std::shared_ptr<MemoryBudget> memory) : memory_(std::move(memory)) {}

  // The heuristic under `key`, built by this call only if there is none and no other call is
  // building one. CANCELLED if stopped while waiting for that.
  Result Get(const Key& key, const Stop& stop, absl::FunctionRef<Result()> build);
  // Replaces a heuristic that was built with under half this `effort`, if the new bound is no
  // worse. Returns the one that is then held, or null while another call is building.
  Result Grow(const Key& key, double effort, absl::FunctionRef<Result()> build);

  std::optional<Order> order() const;
  void OfferOrder(const Order& order);

  // The order that the last MPE query found for the variables left by its simplification, which
  // are much the same under other evidence.
  std::vector<int> search_order() const;
  void SetSearchOrder(std::vector<int> variables);

  // Of a heuristic that was built under `key`, and may since have been dropped.
  HeuristicSummary Summarize(const Key& key, const Heuristic& heuristic) const;
  void Describe(ModelSummary& summary) const;

 private:
  struct Entry {
    Key key;
    Kept<Heuristic> heuristic;
    double effort = 0;
    bool building = false;
    int64_t uses = 0;
  };

  // Finds or adds the entry, and marks it as the most recently used.
  Entry& Touch(const Key& key);
  std::shared_ptr<const Heuristic> Keep(Entry& entry, std::shared_ptr<const Heuristic> heuristic);
  Result Build(Entry& entry, std::unique_lock<std::mutex>& lock, absl::FunctionRef<Result()> build);

  const std::shared_ptr<MemoryBudget> memory_;
  mutable std::mutex mutex_;
  std::condition_variable built_;
  std::list<Entry> entries_;  // most recently used first
  std::optional<Order> order_;
  std::vector<int> search_order_;
  int64_t compilations_ = 0;
};

}  // namespace bracket
