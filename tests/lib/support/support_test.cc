#include <gmock/gmock.h>

#include <cmath>

#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/random_model.h"
#include "tests/lib/support/tiny_model.h"

namespace bracket::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

TEST(Enumerate, AgreesWithArithmetic) {
  // The scope is unsorted, and variable 2 is in no factor.
  FactorGraph graph = TinyModel({2, 2, 3}, {{{0}, {1, 2}}, {{1, 0}, {3, 4, 0, 5}}});
  graph.log_constant = 2000;
  const Truth truth = Enumerate(graph);
  EXPECT_PRED2(Close, truth.log_z, 2000 + std::log(3 * (3 + 8 + 10)));
  EXPECT_PRED2(Close, truth.log_mpe, 2000 + std::log(10));
  EXPECT_THAT(truth.marginals[1],
              ElementsAre(DoubleNear(11. / 21, 1e-12), DoubleNear(10. / 21, 1e-12)));

  EXPECT_PRED2(Close, Enumerate(graph, {{0, 0}}).log_z, 2000 + std::log(9));
  EXPECT_EQ(Enumerate(graph, {{0, 0}, {1, 1}}).log_z, kLogZero);
}

TEST(RandomModel, IsSmallAndVaried) {
  constexpr int kSeeds = 200;
  int impossible = 0;
  int extreme = 0;
  int normalised = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    const FactorGraph graph = RandomModel(seed);
    double assignments = 1;
    for (const int domain : graph.domains) assignments *= domain;
    ASSERT_LE(assignments, 20000);
    for (const Factor& factor : graph.factors) {
      ASSERT_EQ(factor.log_values.size(), TableSize(factor.scope, graph.domains));
      for (const double value : factor.log_values) ASSERT_LT(value, kInfinity);
    }
    const double log_z = Enumerate(graph).log_z;
    impossible += log_z == kLogZero;
    extreme += std::isfinite(log_z) && std::abs(log_z) > 750;
    normalised += Close(log_z, 0);
  }
  EXPECT_GT(impossible, 0);
  EXPECT_LT(impossible, kSeeds / 5);
  EXPECT_GT(extreme, kSeeds / 20);
  EXPECT_GE(normalised, kSeeds / 8);
}

}  // namespace
}  // namespace bracket::test
