#include "lib/order/order.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "lib/order/order_search.h"
#include "lib/order/pseudo_tree.h"
#include "lib/runtime/random.h"

namespace bracket {
namespace {

std::vector<int> Identity(int size) {
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<int> Shuffled(int size, Random& random) {
  std::vector<int> order = Identity(size);
  random.Shuffle(order);
  return order;
}

// Orders depend on scopes alone, so the models of these tests have no tables.
FactorGraph RandomScopes(int size, Random& random) {
  FactorGraph graph;
  for (int i = 0; i < size; ++i) graph.domains.push_back(1 + random.Below(4));
  for (int count = random.Below(2 * size + 1); count > 0; --count) {
    Scope scope = Shuffled(size, random);
    scope.resize(std::min(size, random.Below(5)));
    graph.factors.push_back({scope});
  }
  return graph;
}

// The scope of each variable's message, by eliminating on sets.
std::vector<Scope> Messages(const FactorGraph& graph, const std::vector<int>& order,
                            bool with_one_state) {
  std::vector<std::set<int>> joined(order.size());
  const auto join = [&](const Scope& scope) {
    for (const int a : scope) {
      for (const int b : scope) {
        if (with_one_state || (graph.domains[a] > 1 && graph.domains[b] > 1)) joined[a].insert(b);
      }
    }
  };
  for (const Factor& factor : graph.factors) join(factor.scope);
  std::vector<Scope> messages(order.size());
  for (int i = 0; i < order.size(); ++i) {
    for (int j = i + 1; j < order.size(); ++j) {
      if (joined[order[i]].contains(order[j])) messages[order[i]].push_back(order[j]);
    }
    join(messages[order[i]]);
  }
  return messages;
}

void ExpectPermutation(std::vector<int> order, int size) {
  std::sort(order.begin(), order.end());
  ASSERT_TRUE(order == Identity(size));
}

void ExpectMeasured(const FactorGraph& graph, const Order& order) {
  ASSERT_NO_FATAL_FAILURE(ExpectPermutation(order.variables, graph.variable_count()));
  const std::vector<Scope> messages = Messages(graph, order.variables, false);
  size_t width = 0;
  double largest = 0;
  double total = 0;
  for (const int variable : order.variables) {
    const double size = TableSize(messages[variable], graph.domains);
    width = std::max(width, messages[variable].size());
    largest = std::max(largest, size);
    total += size * graph.domains[variable];
  }
  EXPECT_EQ(order.induced_width, width);
  EXPECT_NEAR(order.largest_message, largest, 1e-9 * largest);
  EXPECT_NEAR(order.total_size, total, 1e-9 * total);
  EXPECT_NEAR(order.log2_total_size, std::log2(std::max(total, 1.0)), 1e-9);
}

TEST(MeasureOrder, MatchesEliminationOnSets) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const FactorGraph graph = RandomScopes(trial % 30, random);
    ExpectMeasured(graph, MeasureOrder(graph, Shuffled(graph.variable_count(), random)));
  }
}

TEST(PseudoTree, MatchesEliminationOnSets) {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const FactorGraph graph = RandomScopes(trial % 30, random);
    const std::vector<int> order = Shuffled(graph.variable_count(), random);
    const double limit = trial % 4 == 0 ? kInfinity : random.Below(100);
    const PseudoTree tree = BuildPseudoTree(graph, order, limit);

    std::vector<Scope> messages = Messages(graph, order, true);
    std::vector<std::vector<int>> children(order.size());
    std::vector<int> roots;
    for (const int variable : order) {
      Scope& message = messages[variable];
      EXPECT_EQ(tree.parent[variable], message.empty() ? -1 : message[0]);
      (message.empty() ? roots : children[message[0]]).push_back(variable);
      std::erase_if(message, [&](int member) { return graph.domains[member] == 1; });
      const bool fits = TableSize(message, graph.domains) <= limit;
      EXPECT_EQ(tree.context[variable], fits ? std::optional(message) : std::nullopt);
    }
    EXPECT_EQ(tree.children, children);
    EXPECT_EQ(tree.roots, roots);
  }
}

TEST(OrderSearch, KeepsAMeasuredOrderThatNeverWorsens) {
  Random random(3);
  for (int size = 0; size < 90; size += 1 + size / 8) {
    const FactorGraph graph = RandomScopes(size, random);
    OrderSearch search(graph, size, Stop());
    ExpectMeasured(graph, search.best());
    for (const double steps : {1e4, 1e6}) {
      const double before = search.best().log2_total_size;
      const bool improved = search.Improve(steps, Stop());
      EXPECT_LE(search.best().log2_total_size, before);
      EXPECT_EQ(improved, search.best().log2_total_size < before);
      ExpectMeasured(graph, search.best());
    }
  }
}

}  // namespace
}  // namespace bracket
