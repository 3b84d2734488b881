#pragma once

#include <optional>
#include <vector>

#include "lib/order/order_search.h"

namespace bracket {

// An anytime search for orders that end with the variables marked as `last`, as marginal MAP needs.
// Not thread-safe.
class ConstrainedOrderSearch {
 public:
  // The graph must outlive it.
  ConstrainedOrderSearch(const FactorGraph& graph, std::vector<bool> last, uint64_t seed,
                         const Stop& stop);

  // As OrderSearch::Improve.
  void Improve(double steps, const Stop& stop);

  const Order& best() const { return best_; }
  // How many variables are not last.
  int first_count() const { return first_count_; }
  // The best order for the graph with the last variables fixed, and what it costs there.
  const Order& conditional() const { return first_.best(); }
  // The best order that ignores the constraint.
  const Order& unconstrained() const { return whole_.best(); }

 private:
  void Combine();

  const FactorGraph& graph_;
  const std::vector<bool> last_;
  const int first_count_;
  OrderSearch whole_;
  OrderSearch first_;
  std::optional<OrderSearch> rest_;  // on what eliminating the first variables leaves
  Order best_;
};

}  // namespace bracket
