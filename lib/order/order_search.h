#pragma once

#include <cstdint>
#include <memory>

#include "lib/order/order.h"
#include "lib/runtime/stop.h"

namespace bracket {

// An anytime search for the order of least total size. It keeps no reference to the graph.
// Not thread-safe: run one for each thread, with different seeds.
class OrderSearch {
 public:
  // Finds a first order quickly. If `stop` comes first, that order is poor but valid, and its
  // measures may be mere upper bounds. Every order ends with the one-state variables, where they
  // join no branches of the pseudo tree below them. A search stopped here may never improve.
  OrderSearch(const FactorGraph& graph, uint64_t seed, const Stop& stop);
  ~OrderSearch();

  // Searches on for `steps` units of work of roughly a nanosecond each, so that the same seed and
  // steps give the same order. Returns whether best() improved. Steps too few to be of use, or
  // spent in excess, are carried over to the next call.
  bool Improve(double steps, const Stop& stop);

  // Continues from `variables`, an order of all variables, if that is better than best().
  void Offer(std::vector<int> variables);

  // A new randomised min-fill order, whatever its cost, which leaves best() as it is. Its tree is
  // bushy, which often suits mini-buckets better. Empty if stopped first.
  std::vector<int> FreshGreedyOrder(const Stop& stop);

  const Order& best() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace bracket
