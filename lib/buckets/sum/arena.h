#pragma once

#include <cstdint>
#include <span>

namespace bracket {

// A table that lives from one step to another, both included.
struct Lifetime {
  int64_t entries = 0;
  int first_step = 0;
  int last_step = 0;
  int64_t offset = 0;
};

// Sets the offsets, in whole cache lines, so that tables that live at the same time do not overlap.
// Returns the entries that hold them all. Tables come in the order of their first steps.
int64_t PlaceInArena(std::span<Lifetime> tables);

}  // namespace bracket
