#pragma once

#include <optional>
#include <vector>

#include "lib/kernel/log_sum.h"
#include "lib/model/factor_graph.h"
#include "lib/runtime/random.h"
#include "lib/runtime/resources.h"

namespace bracket {

struct MeanField {
  double log_lower = kLogZero;  // on Z
  Distributions marginals;      // of the distribution that gives it
};

// Structured mean field (Saul and Jordan 1996): cuts the graph into random connected blocks, as
// large as can be summed exactly in about `seconds` over all of them, and improves each block's
// distribution in turn given the others'. It begins with the variables independent as in `start`.
// If that gives no weight to a zero of the graph, such as a single possible assignment, the bound
// is finite. Empty if stopped, out of memory or at a zero before one sweep is complete.
std::optional<MeanField> StructuredMeanField(const FactorGraph& graph, const Distributions& start,
                                             double seconds, int sweeps, Random& random,
                                             const Resources& resources);

}  // namespace bracket
