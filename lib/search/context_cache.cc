#include "lib/search/context_cache.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace bracket {

ContextCache::ContextCache(std::shared_ptr<MemoryBudget> memory, double most_bytes)
    : memory_(std::move(memory)), most_bytes_(most_bytes) {}

void ContextCache::Put(uint64_t key, Result result, uint8_t effort) {
  Line& line = LineOf(key);
  int chosen = 0;
  for (int way = 0; way < kWays; ++way) {
    if (line.keys[way] == key) {
      chosen = way;
      break;
    }
    if (line.efforts[way] < line.efforts[chosen]) chosen = way;
  }
  stored_ += line.keys[chosen] != key;
  line.keys[chosen] = key;
  line.costs[chosen] = result.cost;
  line.solutions[chosen] = result.solution;
  line.efforts[chosen] = effort;
}

void ContextCache::Store(uint64_t key, Result result, uint64_t nodes) {
  if (stored_ > 2 * line_count_) Grow();
  Put(key, result, static_cast<uint8_t>(std::bit_width(nodes) + 1));
}

void ContextCache::Grow() {
  // Moving a larger cache would hold up a stop, so from there on it restarts empty and eight times
  // as large.
  constexpr uint64_t kMostLinesMoved = 1 << 19;
  const bool move = line_count_ <= kMostLinesMoved;
  const double room = std::min(most_bytes_, 0.8 * static_cast<double>(memory_->available()));
  const auto count = std::min<uint64_t>(std::max<uint64_t>(512, line_count_ * (move ? 4 : 8)),
                                        static_cast<uint64_t>(std::max(room, 0.0)) / sizeof(Line));
  stored_ = 0;
  if (count < 2 * line_count_) return;
  std::optional<Slab> slab =
      Slab::Make(memory_, static_cast<double>(count * sizeof(Line)) / sizeof(double));
  if (!slab) return;
  const Slab old_slab = std::exchange(slab_, std::move(*slab));
  const std::span<const Line> old_lines(lines_, move ? line_count_ : 0);
  lines_ = reinterpret_cast<Line*>(slab_.data());
  line_count_ = count;
  for (const Line& line : old_lines) {
    for (int way = 0; way < kWays; ++way) {
      if (line.keys[way] == 0) continue;
      Put(line.keys[way], {line.costs[way], line.solutions[way]}, line.efforts[way]);
    }
  }
}

void ContextCache::ForgetSolutions() {
  for (Line& line : std::span(lines_, line_count_)) line.solutions = {};
}

}  // namespace bracket
