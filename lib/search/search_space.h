#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "lib/buckets/mini_bucket_tree.h"

namespace bracket {

// The AND/OR search graph of a max-product mini-bucket tree (Marinescu and Dechter 2009), in terms
// of cost: an assignment weighs the tree's bound less the costs of its variables. A variable's cost
// is the messages that its bucket sends less the tables that it holds. That is never negative and
// depends on its context alone, so the mini-bucket heuristic of every subproblem is zero, and a
// subtree with no split bucket needs no search at all.
struct SearchSpace {
  // A table whose offset follows the assignment, in a slot of a Cursor.
  struct Table {
    const double* values;
    int64_t stride;  // of its first variable
    int slot;
  };
  struct Update {
    int slot;
    int64_t stride;
  };
  struct Node {
    int states = 1;
    int parent = -1;
    int height = 0;             // of its subtree, in variables that are searched
    std::vector<int> children;  // those that are searched, easiest first
    std::vector<Table> held;
    std::vector<Table> sent;  // empty unless the bucket is split
    std::vector<Update> updates;
    int searched_updates = 0;  // the first ones, for tables of variables that are searched
    int key_slot = -1;         // numbers its context uniquely among all, if a cache can help it

    // Its summed children that have a split bucket below them.
    std::vector<int> sums;

    bool searched() const { return height > 0; }
  };

  // For marginal MAP, the first `summed` variables are those that the tree sums, and are never
  // searched.
  explicit SearchSpace(std::shared_ptr<const MiniBucketTree> tree, int summed = 0);

  int root() const { return static_cast<int>(nodes.size()) - 1; }
  int64_t Bytes() const;

  std::shared_ptr<const MiniBucketTree> tree;
  std::vector<Node> nodes;  // by variable, and then a root of one state above them all
  std::vector<std::vector<int>> all_children;
  // By slot. The first are the messages, by mini-bucket; then come factors, and then keys.
  std::vector<std::span<const int>> scopes;
  std::vector<uint64_t> initial_offsets;
  double log_bound = 0;
  double tolerance = 0;  // costs this close are tied; summed over all variables it is negligible
};

// A path through a SearchSpace. Variables off the path are in state 0.
class Cursor {
 public:
  explicit Cursor(const SearchSpace& space)
      : space_(space), states_(space.nodes.size()), offsets_(space.initial_offsets) {}

  // Also follows the tables of variables that are not searched. Call it while the path is empty.
  void FollowEverywhere() { everywhere_ = true; }
  bool everywhere() const { return everywhere_; }

  const SearchSpace& space() const { return space_; }
  std::span<const int> states() const { return states_; }
  uint64_t offset(int slot) const { return offsets_[slot]; }

  void Set(int variable, int state) {
    const int64_t step = state - states_[variable];
    if (step == 0) return;
    states_[variable] = state;
    const SearchSpace::Node& node = space_.nodes[variable];
    const size_t count = everywhere_ ? node.updates.size() : node.searched_updates;
    uint64_t* offsets = offsets_.data();
    for (const SearchSpace::Update& update : std::span(node.updates).first(count)) {
      offsets[update.slot] += step * update.stride;
    }
  }

  // The cost of each state of a variable just below the path.
  void Costs(const SearchSpace::Node& node, double* costs) const {
    node.states == 2 ? Costs(node, 2, costs) : Costs(node, node.states, costs);
  }

  void Prefetch(const SearchSpace::Node& node) const {
    for (const SearchSpace::Table& table : node.held) {
      __builtin_prefetch(table.values + offsets_[table.slot]);
      __builtin_prefetch(table.values + offsets_[table.slot] + table.stride);
    }
  }

 private:
  [[gnu::always_inline]] void Costs(const SearchSpace::Node& node, int states,
                                    double* __restrict costs) const {
    for (int state = 0; state < states; ++state) costs[state] = 0;
    for (const SearchSpace::Table& table : node.held) {
      const double* values = table.values + offsets_[table.slot];
      for (int state = 0; state < states; ++state) costs[state] += values[state * table.stride];
    }
    double sent = node.sent.empty() ? *std::max_element(costs, costs + states) : 0;
    for (const SearchSpace::Table& table : node.sent) sent += table.values[offsets_[table.slot]];
    // A path of finite cost never reaches a message of zero, so this is never NaN.
    for (int state = 0; state < states; ++state) costs[state] = sent - costs[state];
  }

  const SearchSpace& space_;
  bool everywhere_ = false;
  std::vector<int> states_;
  std::vector<uint64_t> offsets_;
};

}  // namespace bracket
