#pragma once

#include <cstdint>

#include "lib/model/evidence.h"
#include "lib/model/factor_graph.h"

namespace bracket::test {

// At most 14 variables and 20,000 assignments, mostly loopy enough for i-bounds of 2 to 4 to split
// buckets. Any eight seeds in a row give one each of: positive tables, sparse zeros, dense zeros
// (Z is often 0), ties, functional and equality factors, a Bayesian network (half are noisy-OR
// chains), a spin glass, and logs beyond a double's range. Mixed into these are one-state and free
// variables, domains up to 5, arities from 0 to 4, unsorted and repeated scopes, and components.
FactorGraph RandomModel(uint64_t seed);

// Distinct variables in no particular order. Sometimes none, sometimes all, sometimes impossible.
Evidence RandomEvidence(const FactorGraph& graph, uint64_t seed);

}  // namespace bracket::test
