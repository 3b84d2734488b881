#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "lib/io/network/builder.h"
#include "lib/io/source.h"

namespace bracket {

// What a `probability` block of a BIF file lists. Entries are logs, and each list is whole or
// empty.
struct BifBlock {
  bool noisy = false;
  std::vector<double> table;  // the child is slowest
  std::vector<double> default_row;
  // The labelled rows, one after another.
  std::vector<int64_t> row_places;
  std::vector<int> row_states;
  std::vector<double> row_entries;
};

// Gives the builder the table, or the noisy-MAX node, that the block stands for. Labelled rows
// override `table`, which overrides `default`.
absl::Status SetFromBlock(const BifBlock& block, const NodeFamily& family, const Source& source,
                          NetworkBuilder& builder);

}  // namespace bracket
