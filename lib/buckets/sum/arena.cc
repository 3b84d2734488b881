#include "lib/buckets/sum/arena.h"

#include <algorithm>
#include <queue>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace bracket {
namespace {

int64_t Room(const Lifetime& table) { return (table.entries + 7) / 8 * 8; }

// Largest first, each at the lowest offset that is free throughout its life. Quadratic, and tight.
int64_t PlaceLarge(std::span<Lifetime* const> largest_first) {
  std::vector<const Lifetime*> by_offset;
  int64_t end = 0;
  for (Lifetime* table : largest_first) {
    table->offset = 0;
    for (const Lifetime* other : by_offset) {
      if (other->offset >= table->offset + Room(*table)) break;
      if (other->last_step < table->first_step || other->first_step > table->last_step) continue;
      table->offset = std::max(table->offset, other->offset + Room(*other));
    }
    by_offset.insert(std::upper_bound(by_offset.begin(), by_offset.end(), table,
                                      [](const Lifetime* a, const Lifetime* b) {
                                        return a->offset < b->offset;
                                      }),
                     table);
    end = std::max(end, table->offset + Room(*table));
  }
  return end;
}

}  // namespace

int64_t PlaceInArena(std::span<Lifetime> tables) {
  constexpr int64_t kSmall = 1024;
  constexpr size_t kMostLarge = 2048;
  std::vector<Lifetime*> large;
  for (Lifetime& table : tables) {
    table.offset = -1;
    if (table.entries > kSmall) large.push_back(&table);
  }
  std::stable_sort(large.begin(), large.end(),
                   [](const Lifetime* a, const Lifetime* b) { return a->entries > b->entries; });
  large.resize(std::min(large.size(), kMostLarge));
  int64_t end = PlaceLarge(large);

  // Each of the others takes the place of a dead one of its size.
  const auto dies_later = [](const Lifetime* a, const Lifetime* b) {
    return a->last_step > b->last_step;
  };
  std::priority_queue<const Lifetime*, std::vector<const Lifetime*>, decltype(dies_later)> alive(
      dies_later);
  absl::flat_hash_map<int64_t, std::vector<int64_t>> vacant;
  for (Lifetime& table : tables) {
    if (table.offset >= 0) continue;
    for (; !alive.empty() && alive.top()->last_step < table.first_step; alive.pop()) {
      vacant[Room(*alive.top())].push_back(alive.top()->offset);
    }
    std::vector<int64_t>& offsets = vacant[Room(table)];
    if (offsets.empty()) offsets.push_back(std::exchange(end, end + Room(table)));
    table.offset = offsets.back();
    offsets.pop_back();
    alive.push(&table);
  }
  return end;
}

}  // namespace bracket
