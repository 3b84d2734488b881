#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lib/buckets/mini_bucket_tree.h"

namespace bracket {

// The order in which a search for a sum assigns a tree's variables, and how it packs the states
// that later steps still need into a key of a few words.
struct SumRoute {
  struct Field {
    int word = 0;
    int shift = 0;
    uint64_t mask = 0;  // before the shift
  };
  struct Step {
    int variable;
    std::vector<int> forgotten;  // no later step reads these; it may hold `variable` itself
  };

  // Depth first along the pseudo tree. Without `all`, it leaves out the subtrees whose messages are
  // exact. Empty if stopped first.
  static std::optional<SumRoute> Make(const MiniBucketTree& tree, bool all, const Stop& stop);

  std::vector<Step> steps;
  std::vector<Field> fields;  // by variable
  int words = 1;
};

}  // namespace bracket
