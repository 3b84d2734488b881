#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "lib/model/factor_graph.h"
#include "lib/order/effort.h"

namespace bracket::ordering {

// The base-2 logarithm of a table size in fixed point, so that sums cancel exactly.
using Weight = int64_t;
inline constexpr Weight kOneBit = Weight{1} << 36;

inline double Bits(Weight weight) { return static_cast<double>(weight) / kOneBit; }
std::vector<Weight> WeightsOf(std::span<const int> domains);

using Edge = std::pair<int, int>;

// An immutable undirected graph whose vertices weigh the logarithm of their number of states.
class Graph {
 public:
  Graph() = default;
  // An edge may be repeated, in either direction.
  Graph(std::vector<Weight> weights, std::span<const Edge> edges, Effort& effort);

  int size() const { return static_cast<int>(weights_.size()); }
  int64_t arc_count() const { return std::ssize(neighbours_); }
  Weight weight(int vertex) const { return weights_[vertex]; }
  int degree(int vertex) const { return static_cast<int>(starts_[vertex + 1] - starts_[vertex]); }
  std::span<const int> neighbours(int vertex) const {
    return {neighbours_.data() + starts_[vertex], neighbours_.data() + starts_[vertex + 1]};
  }

 private:
  std::vector<Weight> weights_;
  std::vector<int64_t> starts_;
  std::vector<int> neighbours_;
};

// Joins the variables that share a factor, but leaves those with one state on their own.
Graph InteractionGraph(const FactorGraph& model, Effort& effort);

}  // namespace bracket::ordering
