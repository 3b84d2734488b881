#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lib/io/listing.h"
#include "lib/model/model.h"

namespace bracket {

// One cost function's table as its file gives it. None is expanded until the whole file is
// accepted, so that a refusal takes no more memory than the file's length.
struct WrittenCosts {
  std::vector<int64_t> dense;  // if empty, the table is sparse
  int64_t default_cost = 0;
  Listing<int64_t> tuples;
  // The function whose `dense` or `tuples` stand in for these. It borrows from none.
  std::optional<int> lender;
};

// Whether a table over one scope can serve the other.
bool SameShape(const Scope& first, const Scope& second, std::span<const int> domains);

// Completes a model that has its domains and scopes, and `costs` but for their tables, from one
// WrittenCosts for each scope. False if totals could fall below the range of 64 bits.
bool FillCostNetwork(std::vector<WrittenCosts> functions, Model& model);

}  // namespace bracket
