#include "lib/order/order_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "lib/order/elimination_tree.h"
#include "lib/order/min_fill.h"
#include "lib/order/refinement.h"
#include "lib/order/sparse_elimination.h"
#include "lib/order/sweep.h"

namespace bracket {
namespace {

using ordering::Effort;
using ordering::Graph;
using ordering::Peeling;

// What any order is better than.
Order Unknown() {
  return {.largest_message = kInfinity, .total_size = kInfinity, .log2_total_size = kInfinity};
}

template <typename Predicate>
void PutLast(std::vector<int>& order, Predicate last) {
  std::stable_partition(order.begin(), order.end(), std::not_fn(last));
}

// An order with measures that bound those of any order.
Order Unmeasured(std::span<const int> domains) {
  Order order = Unknown();
  order.induced_width = static_cast<int>(domains.size());
  order.variables.resize(domains.size());
  std::iota(order.variables.begin(), order.variables.end(), 0);
  PutLast(order.variables, [&](int variable) { return domains[variable] == 1; });
  return order;
}

// Returns whether `order` replaced `best`.
bool KeepIfBetter(const Graph& graph, std::vector<int> order, Order& best, Effort& effort) {
  if (effort.stopped()) return false;
  Order measured = ordering::Measure(graph, std::move(order), effort);
  constexpr double kRoundingBits = 1e-9;
  if (effort.stopped() || measured.log2_total_size >= best.log2_total_size - kRoundingBits) {
    return false;
  }
  best = std::move(measured);
  return true;
}

// Min-fill, once a graph too large for it has lost its vertices of low degree.
std::vector<int> GreedyOrder(const Graph& graph, double noise, Random& random, Effort& effort) {
  using ordering::kMinFillVertices;
  constexpr int kMaxDegree = 16;
  if (graph.size() <= kMinFillVertices) return MinFillOrder(graph, noise, random, effort);
  const Peeling thinned = EliminateLowDegrees(graph, kMaxDegree, kMinFillVertices, effort);
  if (effort.stopped()) return {};
  const Graph& rest = thinned.rest;
  return thinned.Complete(rest.size() <= kMinFillVertices
                              ? MinFillOrder(rest, noise, random, effort)
                              : SweepOrder(rest, {}, random, effort));
}

}  // namespace

// Peels the graph once, and searches the core that is left in rounds of growing length. A round
// anneals either the best order so far or the best of some fresh greedy orders or sweeps.
class OrderSearch::State {
 public:
  State(const FactorGraph& model, uint64_t seed, const Stop& stop)
      : random_(seed), best_(Unmeasured(model.domains)) {
    Effort effort(stop);
    Graph graph = InteractionGraph(model, effort);
    if (effort.stopped()) return;
    graph_ = std::move(graph);
    Peeling peeled = Peel(graph_, effort);
    if (effort.stopped()) return;
    peeled_ = std::move(peeled);

    constexpr double kTieBreaking = 0.01;
    Record(kGreedy, GreedyOrder(core(), kTieBreaking, random_, effort), effort);
    // A second opinion, where it is both quick and cheap beside the elimination itself.
    constexpr int64_t kQuickSteps = 30'000'000;
    if (!effort.stopped() && effort.spent() < kQuickSteps &&
        best_.total_size > 10 * static_cast<double>(effort.spent())) {
      Record(kSweep, SweepOrder(core(), {}, random_, effort), effort);
    }
    shortest_round_ = static_cast<double>(effort.spent()) / 4;
  }

  bool Improve(double steps, const Stop& stop) {
    if (core().size() == 0) return false;
    constexpr double kFirstStepsPerVertex = 5000;
    const double before = best_.log2_total_size;
    Effort effort(stop);
    credit_ += steps;
    while (credit_ > shortest_round_ && !effort.stopped()) {
      const double length = std::max(kFirstStepsPerVertex * core().size(), searched_ / 4);
      const int64_t start = effort.spent();
      Round(credit_ < 1.5 * length ? credit_ : length, effort);
      credit_ -= static_cast<double>(effort.spent() - start);
      searched_ += static_cast<double>(effort.spent() - start);
    }
    if (effort.stopped()) credit_ = 0;
    return best_.log2_total_size < before;
  }

  void Offer(std::vector<int> variables) {
    if (graph_.size() != variables.size()) return;
    Effort effort;
    if (!KeepWhole(std::move(variables), effort) || core().size() == 0) return;
    KeepIfBetter(core(), peeled_.Restrict(best_.variables), champions_[Leader()], effort);
  }

  std::vector<int> FreshGreedyOrder(const Stop& stop) {
    if (core().size() == 0) return best_.variables;
    Effort effort(stop);
    const std::vector<int> order = Construct(kGreedy, effort);
    return effort.stopped() ? std::vector<int>() : peeled_.Complete(order);
  }

  const Order& best() const { return best_; }

 private:
  // Annealing seldom turns a bushy tree into a long one or back, so each kind keeps its own best.
  enum Method { kGreedy, kSweep };

  const Graph& core() const { return peeled_.rest; }

  Method Leader() const {
    const bool sweeps_lead =
        champions_[kSweep].log2_total_size < champions_[kGreedy].log2_total_size;
    return sweeps_lead ? kSweep : kGreedy;
  }

  void Round(double steps, Effort& effort) {
    const double end = static_cast<double>(effort.spent()) + steps;
    const auto left = [&] { return end - static_cast<double>(effort.spent()); };
    const Method trailer = Leader() == kSweep ? kGreedy : kSweep;
    const bool untried = champions_[trailer].variables.empty();
    const Method method = ++rounds_ % 4 == 3 || untried ? trailer : Leader();

    // A fresh order has to beat the champion unaided, except in restarts.
    const bool restart = rounds_ > 2 && random_.Below(3) == 0;
    Order start = restart ? Unknown() : champions_[method];
    while ((start.variables.empty() || left() > 0.8 * steps) && !effort.stopped()) {
      KeepIfBetter(core(), Construct(method, effort), start, effort);
    }
    if (effort.stopped()) return;
    if (left() > 0) {
      KeepIfBetter(core(), Refine(core(), start.variables, left(), random_, effort), start, effort);
    }
    Record(method, std::move(start), effort);
  }

  std::vector<int> Construct(Method method, Effort& effort) {
    if (method == kGreedy) return GreedyOrder(core(), 0.6 * random_.Uniform(), random_, effort);
    const ordering::SweepStyle style{.greed = std::exp2(6 * random_.Uniform() - 3.5),
                                     .smoothing = 10 * random_.Below(4)};
    if (random_.Below(3) > 0) return SweepOrder(core(), style, random_, effort);
    // On a lattice this takes a checkerboard first, which leaves the front half as many buckets.
    const Peeling thinned = EliminateLowDegrees(core(), 4 + random_.Below(3), 0, effort);
    if (effort.stopped()) return {};
    return thinned.Complete(SweepOrder(thinned.rest, style, random_, effort));
  }

  void Record(Method method, std::vector<int> order, Effort& effort) {
    Order measured = Unknown();
    KeepIfBetter(core(), std::move(order), measured, effort);
    Record(method, std::move(measured), effort);
  }

  void Record(Method method, Order order, Effort& effort) {
    if (order.log2_total_size >= champions_[method].log2_total_size) return;
    if (order.log2_total_size < champions_[Leader()].log2_total_size) {
      KeepWhole(peeled_.Complete(order.variables), effort);
    }
    // A champion that best_ never saw would hide every later order that is not better still.
    if (!effort.stopped()) champions_[method] = std::move(order);
  }

  bool KeepWhole(std::vector<int> variables, Effort& effort) {
    PutLast(variables, [&](int variable) { return graph_.weight(variable) == 0; });
    return KeepIfBetter(graph_, std::move(variables), best_, effort);
  }

  Random random_;
  Order best_;
  Graph graph_;
  Peeling peeled_;
  std::array<Order, 2> champions_ = {Unknown(), Unknown()};  // orders of the core, by method
  int rounds_ = 0;
  // In steps.
  double shortest_round_ = 0;
  double credit_ = 0;
  double searched_ = 0;
};

OrderSearch::OrderSearch(const FactorGraph& graph, uint64_t seed, const Stop& stop)
    : state_(std::make_unique<State>(graph, seed, stop)) {}

OrderSearch::~OrderSearch() = default;

bool OrderSearch::Improve(double steps, const Stop& stop) { return state_->Improve(steps, stop); }

void OrderSearch::Offer(std::vector<int> variables) { state_->Offer(std::move(variables)); }

std::vector<int> OrderSearch::FreshGreedyOrder(const Stop& stop) {
  return state_->FreshGreedyOrder(stop);
}

const Order& OrderSearch::best() const { return state_->best(); }

}  // namespace bracket
