#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lib/kernel/sparse_product.h"
#include "lib/model/factor_graph.h"

namespace bracket {

// The joint states of some variables at which a table can be positive. A key packs one joint state
// into bits, the scope's last variable lowest.
struct Support {
  // Where one variable is in a key.
  struct Field {
    int shift = 0, bits = 0;
    int Read(uint64_t key) const { return static_cast<int>((key >> shift) & ((1U << bits) - 1)); }
  };
  static constexpr int kMostStates = 1 << 16;

  // With no keys yet. Empty if the variables, each of at most kMostStates, need over 63 bits.
  static std::optional<Support> Over(Scope scope, std::span<const int> domains);

  Scope scope;
  std::vector<Field> fields;
  std::vector<uint64_t> keys;
};

// The pairs of an entry of x and one of y that agree, by x's entry.
struct SparseJoin {
  // Also gives `out`, which comes without keys, those of the pairs. Empty if there are more than
  // `most_terms` of them.
  static std::optional<SparseJoin> Make(const Support& x, const Support& y, Support& out,
                                        int64_t most_terms);

  std::vector<uint32_t> first_term;  // of each entry of x, and then the end
  std::vector<SparseProduct::Term> terms;
};

}  // namespace bracket
