#include <functional>

#include "lib/buckets/wmb_tuner.h"
#include "lib/sampling/importance_sampler.h"
#include "tests/lib/support/bucket_fixture.h"
#include "tests/lib/support/random_model.h"

namespace bracket::test {
namespace {

class SamplingTest : public BucketFixture {
 protected:
  std::shared_ptr<const MiniBucketTree> Tuned(int ibound) {
    const auto tuner =
        *WmbTuner::Create(graph_, Plan({.variables = ibound}), WmbTuner::Side::kUpper, resources_);
    for (int pass = 0; pass < 4; ++pass) tuner->Improve(resources_);
    return tuner->tree();
  }
};

TEST_F(SamplingTest, WeightsStayUnderTheBoundAndValuesAreTheModels) {
  for (int seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    Load(RandomModel(seed));
    const WmbProposal proposal(Tuned(2 + seed % 2));
    if (proposal.log_bound() == kLogZero) continue;
    Random random(seed);
    SampleBatch batch;
    proposal.Draw(random, batch);
    for (int i = 0; i < SampleBatch::kSize; ++i) {
      Assignment sample;
      for (const auto& states : batch.states) sample.push_back(states[i]);
      EXPECT_PRED2(Close, batch.log_value[i], graph_->LogWeight(sample));
      EXPECT_LE(batch.log_weight[i], proposal.log_bound() + Slack(proposal.log_bound()));
    }
  }
}

TEST_F(SamplingTest, EstimatesApproachTheTruth) {
  int checked = 0;
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Load(RandomModel(seed));
    const auto tree = Tuned(3);
    if (truth_.log_z == kLogZero || tree->LogBound() > truth_.log_z + 1) continue;
    checked += !tree->plan().exact;
    ImportanceSampler sampler(tree, {.marginals = true});
    ASSERT_TRUE(sampler.Draw(10001, resources_));
    EXPECT_EQ(sampler.samples(), 10001);
    EXPECT_NEAR(sampler.LogEstimate(), truth_.log_z, 0.04);
    ExpectMarginals(sampler.Marginals(), 0.03);
    EXPECT_PRED2(Close, graph_->LogWeight(sampler.best()), sampler.best_log_value());
    const auto interval = sampler.Interval();
    EXPECT_LT(interval.upper - interval.lower, 0.15);
  }
  EXPECT_GT(checked, 10);
}

TEST_F(SamplingTest, ThreadsDoNotChangeTheSamples) {
  LoadSpinGlass(0);
  ImportanceSampler alone(Tuned(2), {.seed = 5});
  ImportanceSampler shared(Tuned(2), {.seed = 5});
  Workers three(3);
  alone.Draw(5000, resources_);
  shared.Draw(1600, {never_, three, resources_.memory});
  shared.Draw(3400, {never_, three, resources_.memory});
  EXPECT_EQ(alone.LogEstimate(), shared.LogEstimate());
}

TEST_F(SamplingTest, TheIntervalCoversZAtEveryReading) {
  constexpr int kRuns = 200;
  LoadSpinGlass(2, 2);
  const auto tree = Tuned(2);
  int missed = 0;
  for (uint64_t seed = 0; seed < kRuns; ++seed) {
    ImportanceSampler sampler(tree, {.confidence = 0.8, .seed = seed});
    bool covered = true;
    for (int reading = 0; reading < 30; ++reading) {
      sampler.Draw(SampleBatch::kSize, resources_);
      const auto interval = sampler.Interval();
      covered &= interval.lower <= truth_.log_z && truth_.log_z <= interval.upper;
    }
    missed += !covered;
  }
  EXPECT_LE(missed, 0.2 * kRuns);
}

TEST(ConfidenceSequenceTest, CoversSkewedAndTinyMeansWhenReadAfterEveryValue) {
  constexpr int kRuns = 100;
  struct Source {
    std::function<double(double)> log_value;  // of a uniform draw
    double log_mean;
    double widest_shortfall;  // of the last lower end
  };
  for (const Source& source : {
           Source{[](double u) { return u < 0.5 ? 0 : kLogZero; }, std::log(0.5), 0.7},
           Source{[](double u) { return u < 0.01 ? 0 : std::log(0.01); }, std::log(0.0199), 2.5},
           Source{[](double u) { return u < 0.98 ? 0 : kLogZero; }, std::log(0.98), 0.2},
           Source{[](double u) { return std::log(u) - 2000; }, std::log(0.5) - 2000, 0.9},
       }) {
    int missed = 0;
    for (int seed = 0; seed < kRuns; ++seed) {
      Random random(seed);
      ConfidenceSequence sequence(0.8);
      ConfidenceSequence::LogInterval interval;
      for (int i = 0; i < 300; ++i) {
        sequence.Add(source.log_value(random.Uniform()));
        interval = sequence.Read();
      }
      // Readings only narrow, so the last one misses if any did.
      missed += interval.lower > source.log_mean || interval.upper < source.log_mean;
      EXPECT_GT(interval.lower, source.log_mean - source.widest_shortfall);
    }
    EXPECT_LE(missed, 0.2 * kRuns);
  }
}

}  // namespace
}  // namespace bracket::test
