#include "lib/search/search_space.h"

#include <cmath>
#include <numeric>

#include "lib/order/pseudo_tree.h"

namespace bracket {
namespace {

void LinkNodes(const PseudoTree& pseudo_tree, int summed, SearchSpace& space) {
  const MiniBucketPlan& plan = space.tree->plan();
  std::vector<int> splits(space.nodes.size());
  space.all_children = pseudo_tree.children;
  space.all_children.push_back(pseudo_tree.roots);
  for (int variable = 0; variable <= space.root(); ++variable) {
    SearchSpace::Node& node = space.nodes[variable];
    std::sort(node.children.begin(), node.children.end(),
              [&](int a, int b) { return std::pair(splits[a], a) < std::pair(splits[b], b); });
    if (variable == space.root()) break;
    node.states = space.tree->graph().domains[variable];
    node.parent = pseudo_tree.parent[variable] < 0 ? space.root() : pseudo_tree.parent[variable];
    splits[variable] += plan.BucketSize(variable) - 1;
    if (splits[variable] == 0) continue;
    SearchSpace::Node& parent = space.nodes[node.parent];
    splits[node.parent] += splits[variable];
    if (variable < summed) {
      if (node.parent >= summed) parent.sums.push_back(variable);
      continue;
    }
    ++node.height;
    parent.height = std::max(parent.height, node.height);
    parent.children.push_back(variable);
  }
}

void Follow(SearchSpace& space, int slot, std::span<const int> scope) {
  int64_t stride = 1;
  for (size_t i = scope.size(); i-- > 0; stride *= space.nodes[scope[i]].states) {
    SearchSpace::Node& node = space.nodes[scope[i]];
    if (node.states > 1 && node.searched()) node.updates.push_back({slot, stride});
  }
}

int AddSlot(SearchSpace& space, std::span<const int> scope, uint64_t initial_offset) {
  space.scopes.push_back(scope);
  space.initial_offsets.push_back(initial_offset);
  return static_cast<int>(space.scopes.size()) - 1;
}

void AddTables(SearchSpace& space, int variable) {
  const MiniBucketTree& tree = *space.tree;
  const MiniBucketPlan& plan = tree.plan();
  SearchSpace::Node& node = space.nodes[variable];
  std::vector<TableView> inputs;
  for (int index = plan.first[variable]; index < plan.first[variable + 1]; ++index) {
    const std::vector<int>& senders = plan.nodes[index].children;
    inputs.clear();
    tree.AppendInputs(index, false, inputs);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const std::span<const int> scope = inputs[i].scope;
      const int slot = i < senders.size() ? senders[i] : AddSlot(space, scope, 0);
      const double stride = TableSize(scope.subspan(1), tree.graph().domains);
      node.held.push_back({inputs[i].values, static_cast<int64_t>(stride), slot});
      // Only its sender reads a table with the first variable assigned.
      Follow(space, slot, i < senders.size() ? scope : scope.subspan(1));
    }
    if (plan.BucketSize(variable) > 1) node.sent.push_back({tree.Message(index).values, 0, index});
  }
}

void AddKeys(const PseudoTree& pseudo_tree, SearchSpace& space) {
  constexpr int kLeastHeight = 3;  // a lower subproblem is solved sooner than it is looked up
  uint64_t next_key = 1;
  for (int variable = 0; variable < space.root(); ++variable) {
    SearchSpace::Node& node = space.nodes[variable];
    const std::optional<Scope>& context = pseudo_tree.context[variable];
    if (node.height < kLeastHeight || !context) continue;
    // A context that holds all of the parent's comes up no more often than the parent's does.
    if (node.parent != space.root() && space.nodes[node.parent].children.size() == 1) {
      const std::optional<Scope>& above = pseudo_tree.context[node.parent];
      if (above && context->size() > above->size()) continue;
    }
    node.key_slot = AddSlot(space, {}, next_key);
    Follow(space, node.key_slot, *context);
    uint64_t size = 1;
    for (const int ancestor : *context) size *= space.nodes[ancestor].states;
    next_key += size;
  }
}

}  // namespace

SearchSpace::SearchSpace(std::shared_ptr<const MiniBucketTree> compiled, int summed)
    : tree(std::move(compiled)),
      nodes(tree->graph().domains.size() + 1),
      log_bound(tree->LogBound()) {
  const double count = static_cast<double>(nodes.size());
  const double scale = std::isfinite(log_bound) ? std::max(1.0, std::abs(log_bound)) : 1;
  tolerance = std::min(1e-10 * scale, 1e-8) / std::max(count, 100.0);
  std::vector<int> order(nodes.size() - 1);
  std::iota(order.begin(), order.end(), 0);
  const PseudoTree pseudo_tree = BuildPseudoTree(tree->graph(), order, 0x1p63 / count);
  LinkNodes(pseudo_tree, summed, *this);
  for (int index = 0; index < tree->plan().nodes.size(); ++index) {
    AddSlot(*this, tree->Message(index).scope, 0);
  }
  for (int variable = 0; variable < root(); ++variable) {
    if (nodes[variable].searched()) AddTables(*this, variable);
  }
  AddKeys(pseudo_tree, *this);
  for (Node& node : nodes) node.searched_updates = static_cast<int>(node.updates.size());
  for (int variable = 0; variable < root(); ++variable) {
    if (!nodes[variable].searched()) AddTables(*this, variable);
  }
}

int64_t SearchSpace::Bytes() const {
  size_t bytes = nodes.size() * (sizeof(Node) + 128) + scopes.size() * (2 * sizeof(Table) + 24);
  for (const Node& node : nodes) bytes += node.updates.capacity() * sizeof(Update);
  return static_cast<int64_t>(bytes);
}

}  // namespace bracket
