#include "lib/order/order.h"

#include "lib/order/elimination_tree.h"

namespace bracket {

Order MeasureOrder(const FactorGraph& graph, std::vector<int> variables) {
  ordering::Effort effort;
  return ordering::Measure(ordering::InteractionGraph(graph, effort), std::move(variables), effort);
}

}  // namespace bracket
