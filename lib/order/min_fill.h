#pragma once

#include <vector>

#include "lib/order/graph.h"
#include "lib/runtime/random.h"

namespace bracket::ordering {

// Min-fill keeps a bit for each pair of vertices, and is meant for graphs up to this size.
inline constexpr int kMinFillVertices = 2048;

// Repeatedly eliminates the vertex whose neighbours lack the least weight of edges among them.
// Each vertex's score is scaled by a random factor between 1 and 1 + `noise`.
std::vector<int> MinFillOrder(const Graph& graph, double noise, Random& random, Effort& effort);

}  // namespace bracket::ordering
