#pragma once

#include <cstdint>
#include <memory>

#include "lib/kernel/log_sum.h"
#include "lib/runtime/resources.h"
#include "tests/lib/support/enumeration.h"

namespace bracket::test {

// Two threads, a gigabyte and no time limit.
struct Ample {
  Stop stop;
  Workers workers{2};
  Resources resources{stop, workers, std::make_shared<MemoryBudget>(int64_t{1} << 30)};
};

// RandomModel(seed) as buckets take it: scopes ascend, and every variable is in some factor.
FactorGraph OrderedRandomModel(uint64_t seed);

// The identity order of a graph's variables.
std::vector<int> AllVariables(const FactorGraph& graph);

// Fails the test unless each true probability lies between its two bounds, and both are given.
void ExpectWithin(const Distributions& lower, const Distributions& truth,
                  const Distributions& upper);

// A random Bayesian network of binary noisy-OR chains over shared causes, of at most 17 variables.
// Variable 0 and 1 are the effects.
FactorGraph NoisyOrChains(uint64_t seed);

}  // namespace bracket::test
