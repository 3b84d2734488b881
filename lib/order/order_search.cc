#include "lib/order/order_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/order/elimination_tree.h"
#include "lib/order/min_fill.h"
#include "lib/order/sparse_elimination.h"
#include "lib/order/sweep.h"

namespace bracket {

using ordering::Effort;
using ordering::Graph;
using ordering::Reduction;

class OrderSearch::State {
 public:
  State(const FactorGraph& model, uint64_t seed, const Stop& stop) : random_(seed) {
    Effort effort(stop);
    best_ = {std::vector<int>(model.domains.size()), model.variable_count(), kInfinity, kInfinity,
             kInfinity};
    std::iota(best_.variables.begin(), best_.variables.end(), 0);
    graph_ = ordering::InteractionGraph(model, effort);
    if (!effort.stopped()) peeled_ = ordering::Peel(graph_, effort);
    if (effort.stopped()) return;
    ready_ = true;
    Consider(Greedy(0.01, effort), effort);
  }

  bool Improve(double steps, const Stop& stop) {
    Effort effort(stop);
    const double before = best_.log2_total_size;
    while (ready_ && !peeled_.rest.names.empty() && effort.spent() < steps && effort.Spend(1)) {
      Consider(random_.Below(4) == 0 ? Swept(effort) : Greedy(random_.Uniform(), effort), effort);
    }
    return best_.log2_total_size < before;
  }

  void Consider(std::vector<int> variables, Effort& effort) {
    if (!ready_ || effort.stopped()) return;
    std::stable_partition(variables.begin(), variables.end(),
                          [&](int variable) { return graph_.weight(variable) > 0; });
    Order order = ordering::Measure(graph_, std::move(variables), effort);
    if (!effort.stopped() && order.log2_total_size < best_.log2_total_size)
      best_ = std::move(order);
  }

  const Order& best() const { return best_; }

 private:
  std::vector<int> Greedy(double noise, Effort& effort) {
    const Graph& core = peeled_.rest.graph;
    if (core.size() <= ordering::kMinFillVertices) {
      return Complete(peeled_, ordering::MinFillOrder(core, noise, random_, effort));
    }
    const Reduction thinned =
        ordering::EliminateLowDegrees(core, 16, ordering::kMinFillVertices, effort);
    if (effort.stopped()) return {};
    const Graph& rest = thinned.rest.graph;
    return Complete(peeled_,
                    Complete(thinned, rest.size() <= ordering::kMinFillVertices
                                          ? ordering::MinFillOrder(rest, noise, random_, effort)
                                          : ordering::SweepOrder(rest, 1, random_, effort)));
  }

  std::vector<int> Swept(Effort& effort) {
    const double greed = std::exp2(8 * random_.Uniform() - 5);
    return Complete(peeled_, ordering::SweepOrder(peeled_.rest.graph, greed, random_, effort));
  }

  static std::vector<int> Complete(const Reduction& reduction, const std::vector<int>& rest) {
    std::vector<int> order = reduction.eliminated;
    reduction.rest.AppendTo(order, rest);
    return order;
  }

  Random random_;
  Graph graph_;
  Reduction peeled_;
  bool ready_ = false;
  Order best_;
};

OrderSearch::OrderSearch(const FactorGraph& graph, uint64_t seed, const Stop& stop)
    : state_(std::make_unique<State>(graph, seed, stop)) {}

OrderSearch::~OrderSearch() = default;

bool OrderSearch::Improve(double steps, const Stop& stop) { return state_->Improve(steps, stop); }

void OrderSearch::Offer(std::vector<int> variables) {
  Effort effort;
  state_->Consider(std::move(variables), effort);
}

const Order& OrderSearch::best() const { return state_->best(); }

}  // namespace bracket
