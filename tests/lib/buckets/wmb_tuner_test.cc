#include "lib/buckets/wmb_tuner.h"

#include "tests/lib/support/bucket_fixture.h"
#include "tests/lib/support/random_model.h"

namespace bracket::test {
namespace {

using Side = WmbTuner::Side;

class WmbTunerTest : public BucketFixture {
 protected:
  std::unique_ptr<WmbTuner> Make(BucketLimits limits, Side side) {
    return *WmbTuner::Create(graph_, Plan(limits), side, resources_);
  }
};

TEST_F(WmbTunerTest, EveryPassBoundsZAndNoneLoosens) {
  for (int seed = 0; seed < 160; ++seed) {
    SCOPED_TRACE(seed);
    Load(RandomModel(seed));
    const auto upper = Make({.variables = 1 + seed % 3}, Side::kUpper);
    const auto lower = Make({.variables = 1 + seed % 3}, Side::kLower);
    for (int pass = 0; pass < 12; ++pass) {
      const double upper_before = upper->log_bound();
      const double lower_before = lower->log_bound();
      ASSERT_TRUE(upper->Improve(resources_) && lower->Improve(resources_));
      EXPECT_GE(upper->log_bound(), truth_.log_z - Slack(truth_.log_z));
      EXPECT_LE(lower->log_bound(), truth_.log_z + Slack(truth_.log_z));
      EXPECT_LE(upper->log_bound(), upper_before);
      EXPECT_GE(lower->log_bound(), lower_before);
      EXPECT_EQ(upper->tree()->LogBound(), upper->log_bound());
      EXPECT_EQ(lower->tree()->LogBound(), lower->log_bound());
    }
  }
  EXPECT_EQ(resources_.memory->used(), 0);
}

TEST_F(WmbTunerTest, PassesCloseAGoodShareOfBothGaps) {
  for (const Side side : {Side::kUpper, Side::kLower}) {
    double first = 0;
    double last = 0;
    for (int seed = 0; seed < 8; ++seed) {
      LoadSpinGlass(seed);
      const auto tuner = Make({.variables = 3}, side);
      tuner->Improve(resources_);
      first += std::abs(tuner->log_bound() - truth_.log_z);
      for (int pass = 0; pass < 20; ++pass) tuner->Improve(resources_);
      last += std::abs(tuner->log_bound() - truth_.log_z);
    }
    EXPECT_LT(last, 0.85 * first);
  }
}

TEST_F(WmbTunerTest, GivesExactMarginalsWithNoBucketSplit) {
  for (int seed = 0; seed < 80; ++seed) {
    SCOPED_TRACE(seed);
    Load(RandomModel(seed));
    const auto tuner = Make({}, seed % 3 == 0 ? Side::kLower : Side::kUpper);
    tuner->Improve(resources_);
    EXPECT_TRUE(tuner->converged());
    EXPECT_PRED2(Close, tuner->log_bound(), truth_.log_z);
    if (truth_.log_z > kLogZero) ExpectMarginals(*tuner->Marginals(resources_), 1e-9);
  }
}

TEST_F(WmbTunerTest, StoppingAndResumingChangesNothing) {
  LoadSpinGlass(1, 3);
  for (const Side side : {Side::kUpper, Side::kLower}) {
    const auto whole = Make({.variables = 3}, side);
    const auto sliced = Make({.variables = 3}, side);
    int cuts = 0;
    for (int pass = 0; pass < 15; ++pass) {
      whole->Improve(resources_);
      cuts += RunInSlices([&](const Resources& slice) { return sliced->Improve(slice); });
      EXPECT_EQ(sliced->log_bound(), whole->log_bound());
    }
    EXPECT_GT(cuts, 0);
  }
}

}  // namespace
}  // namespace bracket::test
