#include "lib/order/parents_first.h"

#include <gmock/gmock.h>

#include "tests/lib/support/tiny_model.h"

namespace bracket::test {
namespace {

TEST(ParentsFirst, FollowsConditionalTablesAndOtherwiseTheNumbering) {
  const FactorGraph graph = TinyModel(
      {2, 2, 2, 2, 2},
      {{{2, 0}, {0.1, 0.9, 0.7, 0.3}}, {{2, 3}, {0.2, 0.5, 0.8, 0.5}}, {{4, 1}, {1, 2, 3, 4}}});
  EXPECT_THAT(ParentsFirst(graph), testing::ElementsAre(3, 2, 0, 1, 4));
}

}  // namespace
}  // namespace bracket::test
