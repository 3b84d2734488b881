#include "lib/order/elimination_tree.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/simplify/reindex.h"

namespace bracket::ordering {
namespace {

// Disjoint sets of tree vertices, each named by its highest member.
class Subtrees {
 public:
  explicit Subtrees(int size) : above_(size) { std::iota(above_.begin(), above_.end(), 0); }

  int Top(int vertex) {
    while (above_[vertex] != vertex) vertex = above_[vertex] = above_[above_[vertex]];
    return vertex;
  }
  void Attach(int top, int parent) { above_[top] = parent; }

 private:
  std::vector<int> above_;
};

int64_t StepsToVisit(const Graph& graph, int vertex) { return 15 + 4 * graph.degree(vertex); }

std::vector<int> Parents(const Graph& graph, std::span<const int> order,
                         std::span<const int> positions, Effort& effort) {
  std::vector<int> parent(graph.size(), -1);
  Subtrees subtrees(graph.size());
  for (const int vertex : order) {
    for (const int other : graph.neighbours(vertex)) {
      if (positions[other] > positions[vertex]) continue;
      const int top = subtrees.Top(other);
      if (top == vertex) continue;
      parent[top] = vertex;
      subtrees.Attach(top, vertex);
    }
    if (!effort.Spend(StepsToVisit(graph, vertex))) break;
  }
  return parent;
}

// An equivalent order in which every subtree is contiguous.
std::vector<int> Postorder(std::span<const int> order, std::span<const int> parent,
                           Effort& effort) {
  std::vector<int> sizes(order.size(), 1);
  for (const int vertex : order) {
    if (parent[vertex] >= 0) sizes[parent[vertex]] += sizes[vertex];
    if (!effort.Spend(3)) return {};
  }
  std::vector<int> postorder(order.size());
  std::vector<int> free_end(order.size());  // of the places left for a vertex's descendants
  int free_for_roots = static_cast<int>(order.size());
  for (int place = free_for_roots - 1; place >= 0; --place) {
    const int vertex = order[place];
    int& end = parent[vertex] >= 0 ? free_end[parent[vertex]] : free_for_roots;
    free_end[vertex] = end - 1;
    postorder[end - 1] = vertex;
    end -= sizes[vertex];
    if (!effort.Spend(5)) return {};
  }
  return postorder;
}

}  // namespace

EliminationTree BuildEliminationTree(const Graph& graph, std::span<const int> order,
                                     Effort& effort) {
  const std::vector<int> positions = PositionsOf(order);
  EliminationTree tree{.parent = Parents(graph, order, positions, effort)};
  tree.message.resize(graph.size());
  std::vector<int> widths(graph.size());
  const auto count = [&](int vertex, int member, int sign) {
    tree.message[vertex] += sign * graph.weight(member);
    widths[vertex] += graph.weight(member) > 0 ? sign : 0;
  };

  // A vertex is in the messages on the paths to it from its earlier neighbours. Count it at each
  // path's start, take it off where two paths meet and where they end, and sum over subtrees.
  std::vector<int> last_start(graph.size(), -1);
  Subtrees finished(graph.size());
  for (const int vertex : Postorder(order, tree.parent, effort)) {
    for (const int other : graph.neighbours(vertex)) {
      if (positions[other] < positions[vertex]) continue;
      const int previous = std::exchange(last_start[other], vertex);
      count(vertex, other, 1);
      count(previous < 0 ? other : finished.Top(previous), other, -1);
    }
    tree.width = std::max(tree.width, widths[vertex]);
    if (const int parent = tree.parent[vertex]; parent >= 0) {
      tree.message[parent] += tree.message[vertex];
      widths[parent] += widths[vertex];
      finished.Attach(vertex, parent);
    }
    if (!effort.Spend(StepsToVisit(graph, vertex))) break;
  }
  return tree;
}

Order Measure(const Graph& graph, std::vector<int> order, Effort& effort) {
  const EliminationTree tree = BuildEliminationTree(graph, order, effort);
  Order measured{.variables = std::move(order), .induced_width = tree.width};
  if (graph.size() == 0 || effort.stopped()) return measured;

  Weight heaviest = 0;
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    heaviest = std::max(heaviest, tree.message[vertex] + graph.weight(vertex));
  }
  double relative_total = 0;
  for (int vertex = 0; vertex < graph.size() && effort.Spend(8); ++vertex) {
    const double bits = Bits(tree.message[vertex] + graph.weight(vertex) - heaviest);
    if (bits > -64) relative_total += std::exp2(bits);
  }
  measured.largest_message = Entries(*std::max_element(tree.message.begin(), tree.message.end()));
  measured.total_size = std::round(relative_total * std::exp2(Bits(heaviest)));
  measured.log2_total_size = Bits(heaviest) + std::log2(relative_total);
  return measured;
}

double Entries(Weight weight) { return std::round(std::exp2(Bits(weight))); }

}  // namespace bracket::ordering
