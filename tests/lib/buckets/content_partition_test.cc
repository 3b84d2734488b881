#include "lib/buckets/content_partition.h"

#include <gmock/gmock.h>

#include "tests/lib/support/bucket_fixture.h"
#include "tests/lib/support/tiny_model.h"

namespace bracket::test {
namespace {

using ContentPartitionTest = BucketFixture;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

TEST_F(ContentPartitionTest, KeepsTogetherTheTablesThatDisagree) {
  const FactorGraph model = TinyModel(
      {2, 2, 2, 2}, {{{0, 1}, {9, 9, 1, 1}}, {{0, 2}, {1, 1, 1, 1}}, {{0, 3}, {1, 1, 9, 9}}});
  std::vector<TableView> tables;
  for (const Factor& factor : model.factors) tables.push_back(ViewOf(factor));
  for (const Relaxation relaxation : {Relaxation::kMax, Relaxation::kSumMax, Relaxation::kHolder}) {
    EXPECT_THAT(PartitionByContent(tables, 0, model.domains, {.variables = 3}, relaxation),
                ElementsAre(UnorderedElementsAre(0, 2), ElementsAre(1)));
  }
}

TEST_F(ContentPartitionTest, PlacesEachTableOfAHugeBucketOnceWithinTheLimits) {
  FactorGraph star{std::vector<int>(201, 2)};
  for (int leaf = 1; leaf <= 200; ++leaf)
    star.factors.push_back({{0, leaf}, {0, 1, leaf % 7 / 3.0, 0}});
  std::vector<TableView> tables;
  for (const Factor& factor : star.factors) tables.push_back(ViewOf(factor));
  for (const BucketLimits limits : {BucketLimits{.variables = 5}, BucketLimits{.functions = 4}}) {
    std::vector<int> uses(tables.size());
    const Partition partition =
        PartitionByContent(tables, 0, star.domains, limits, Relaxation::kMax);
    for (const std::vector<int>& group : partition) {
      EXPECT_LE(group.size(), 4);
      for (const int member : group) ++uses[member];
    }
    EXPECT_THAT(uses, testing::Each(1));
    EXPECT_LT(partition.size(), 100);
  }
}

TEST_F(ContentPartitionTest, IsTighterThanScopesOnAverage) {
  double by_scope = 0;
  double by_content = 0;
  for (int seed = 0; seed < 20; ++seed) {
    LoadSpinGlass(seed);
    const BucketLimits limits{.variables = 3};
    const auto gap = [&](MiniBucketPlan plan) {
      EXPECT_LE(plan.width, limits.variables);
      return (*MiniBucketTree::Build(graph_, std::move(plan), Relaxation::kMax, false, resources_))
                 ->LogBound() -
             truth_.log_mpe;
    };
    by_scope += gap(Plan(limits));
    by_content += gap(*PlanByContent(*graph_, limits, Relaxation::kMax, resources_));
  }
  EXPECT_LT(by_content, 0.9 * by_scope);
  EXPECT_EQ(resources_.memory->used(), 0);
}

TEST_F(ContentPartitionTest, ReportsTooLittleMemory) {
  LoadSpinGlass(0);
  resources_.memory = std::make_shared<MemoryBudget>(40);
  EXPECT_TRUE(absl::IsResourceExhausted(
      PlanByContent(*graph_, {.variables = 4}, Relaxation::kMax, resources_).status()));
}

}  // namespace
}  // namespace bracket::test
