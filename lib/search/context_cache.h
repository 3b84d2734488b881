#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "lib/runtime/memory.h"

namespace bracket {

// What search has learned about subproblems, by context key. It grows while memory allows, and
// then forgets what was cheapest to learn.
class ContextCache {
 public:
  struct Result {
    double cost;
    uint32_t solution;  // 0 if the cost is only a lower bound
  };

  // Keeps nothing if the budget has no room at all.
  ContextCache(std::shared_ptr<MemoryBudget> memory, double most_bytes);

  std::optional<Result> Find(uint64_t key) const {
    const Line& line = LineOf(key);
    for (int way = 0; way < kWays; ++way) {
      if (line.keys[way] == key) return Result{line.costs[way], line.solutions[way]};
    }
    return std::nullopt;
  }

  // `key` is not 0. `nodes` is what the result took to find.
  void Store(uint64_t key, Result result, uint64_t nodes);

  // Turns every exact cost into a lower bound.
  void ForgetSolutions();

 private:
  static constexpr int kWays = 3;
  struct alignas(64) Line {
    std::array<uint64_t, kWays> keys;
    std::array<double, kWays> costs;
    std::array<uint32_t, kWays> solutions;
    std::array<uint8_t, kWays> efforts;  // the bit width of the nodes; 0 for an empty way
  };

  Line& LineOf(uint64_t key) const {
    const uint64_t mixed = (key ^ (key >> 29)) * 0x9e3779b97f4a7c15;
    return lines_[((mixed >> 32) * line_count_) >> 32];
  }
  void Put(uint64_t key, Result result, uint8_t effort);
  void Grow();

  const std::shared_ptr<MemoryBudget> memory_;
  double most_bytes_;
  Slab slab_;
  Line only_line_ = {};
  Line* lines_ = &only_line_;
  uint64_t line_count_ = 1;
  uint64_t stored_ = 0;  // new keys since the last attempt to grow
};

}  // namespace bracket
