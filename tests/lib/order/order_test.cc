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

// A binary lattice whose numbering says nothing of its shape.
FactorGraph ScrambledGrid(int rows, int columns) {
  Random random(4);
  const std::vector<int> names = Shuffled(rows * columns, random);
  FactorGraph graph{.domains = std::vector<int>(names.size(), 2)};
  for (int cell = 0; cell < names.size(); ++cell) {
    if (cell % columns > 0) graph.factors.push_back({{names[cell - 1], names[cell]}});
    if (cell >= columns) graph.factors.push_back({{names[cell - columns], names[cell]}});
  }
  return graph;
}

TEST(MeasureOrder, ComparesSizesThatOverflow) {
  FactorGraph star{.domains = std::vector<int>(2000, 2)};
  for (int leaf = 1; leaf < 2000; ++leaf) star.factors.push_back({{0, leaf}});
  const Order order = MeasureOrder(star, Identity(2000));
  EXPECT_EQ(order.induced_width, 1999);
  EXPECT_EQ(order.total_size, kInfinity);
  EXPECT_NEAR(order.log2_total_size, 2001, 1e-9);
}

TEST(OrderSearch, ComesCloseToTheBestOfAllOrders) {
  Random random(5);
  for (int trial = 0; trial < 10; ++trial) {
    const FactorGraph graph = RandomScopes(6, random);
    std::vector<int> order = Identity(6);
    double least = kInfinity;
    do {
      least = std::min(least, MeasureOrder(graph, order).total_size);
    } while (std::next_permutation(order.begin(), order.end()));
    OrderSearch search(graph, trial, Stop());
    search.Improve(1e5, Stop());
    EXPECT_LE(search.best().total_size, 1.5 * least);
  }
}

TEST(OrderSearch, FindsTheWidthOfALatticeAtOnce) {
  for (const int side : {20, 50}) {
    const OrderSearch search(ScrambledGrid(side, side), 1, Stop());
    EXPECT_EQ(search.best().induced_width, side);
  }
}

TEST(OrderSearch, ImprovesAGraphOfSeveralWindows) {
  const FactorGraph graph = ScrambledGrid(8, 400);
  OrderSearch search(graph, 1, Stop());
  EXPECT_TRUE(search.Improve(3e7, Stop()));
  ASSERT_NO_FATAL_FAILURE(ExpectPermutation(search.best().variables, graph.variable_count()));
  EXPECT_EQ(search.best().total_size, MeasureOrder(graph, search.best().variables).total_size);
}

TEST(OrderSearch, LeavesHubsUntilLast) {
  FactorGraph graph{.domains = std::vector<int>(3000, 2)};
  for (int leaf = 3; leaf < 3000; ++leaf) {
    for (int hub = 0; hub < 3; ++hub) graph.factors.push_back({{hub, leaf}});
  }
  EXPECT_EQ(OrderSearch(graph, 1, Stop()).best().induced_width, 3);
}

TEST(OrderSearch, GivesAPseudoTreeThatOneStateVariablesDoNotWiden) {
  Random random(6);
  const FactorGraph graph = RandomScopes(60, random);
  const OrderSearch search(graph, 1, Stop());
  const PseudoTree tree = BuildPseudoTree(graph, search.best().variables, kInfinity);
  const std::vector<Scope> messages = Messages(graph, search.best().variables, false);
  for (int variable = 0; variable < 60; ++variable) {
    EXPECT_EQ(tree.context[variable], messages[variable]);
  }
}

TEST(OrderSearch, RepeatsItselfForASeedAndTakesBetterOffers) {
  Random random(7);
  FactorGraph graph = ScrambledGrid(12, 12);
  for (int& domain : graph.domains) domain += random.Below(4);
  OrderSearch search(graph, 1, Stop());
  OrderSearch twin(graph, 1, Stop());
  OrderSearch idle(graph, 1, Stop());
  ASSERT_TRUE(search.Improve(3e6, Stop()));
  twin.Improve(3e6, Stop());
  EXPECT_EQ(twin.best().variables, search.best().variables);

  idle.Offer(search.best().variables);
  idle.Offer(Identity(graph.variable_count()));
  EXPECT_EQ(idle.best().variables, search.best().variables);
  idle.Improve(1e6, Stop());
  ExpectMeasured(graph, idle.best());
}

TEST(OrderSearch, KeepsAValidOrderWhereverItIsStopped) {
  Stop stopped;
  stopped.Request();
  // The first poll comes after a fixed amount of work, so each size stops in a different place.
  for (int side = 2; side < 90; side += 1 + side / 16) {
    const FactorGraph graph = ScrambledGrid(side, side);
    OrderSearch search(graph, 1, stopped);
    search.Improve(kInfinity, stopped);
    ExpectPermutation(search.best().variables, graph.variable_count());
    search.Improve(1e5, Stop());
    ASSERT_NO_FATAL_FAILURE(ExpectPermutation(search.best().variables, graph.variable_count()));
    EXPECT_GE(search.best().total_size, MeasureOrder(graph, search.best().variables).total_size);
  }
}

}  // namespace
}  // namespace bracket
