#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/generate/settings.h"
#include "lib/model/factor_graph.h"
#include "lib/runtime/random.h"

namespace bracket {

struct DrawnModel {
  FactorGraph graph;
  Assignment codeword;  // coding: every bit as it was sent
};

// Fails, before it allocates them, if the tables would be too large.
absl::StatusOr<DrawnModel> DrawModel(const FamilySettings& settings, Random& random);

// `count` distinct numbers below `limit`, ascending, each set as likely as any other.
std::vector<int64_t> DrawSubset(int64_t count, int64_t limit, Random& random);

}  // namespace bracket
