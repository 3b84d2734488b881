#include "lib/propagation/mini_clusters.h"
#include "lib/propagation/propagator.h"
#include "tests/lib/support/bucket_fixture.h"
#include "tests/lib/support/random_model.h"
#include "tests/lib/support/tiny_model.h"

namespace bracket::test {
namespace {

class PropagationTest : public BucketFixture {
 protected:
  std::unique_ptr<Propagator> Make(const JoinGraph& joined, double damping = 0) {
    return *Propagator::Create(graph_, joined, damping, resources_);
  }

  Propagator::Estimates Converge(const JoinGraph& joined, double damping) {
    const auto propagator = Make(joined, damping);
    while (!propagator->converged() && propagator->iterations() < 500) {
      propagator->Iterate(resources_);
    }
    EXPECT_TRUE(propagator->converged());
    return *propagator->Read(resources_);
  }

  ClusterBeliefs Cluster(const MiniClusterOptions& options) {
    const auto up = MiniClustersUp(graph_, Plan(options.limits), options.elimination, resources_);
    return *MiniClustersDown(**up, options, resources_);
  }
};

TEST_F(PropagationTest, OneIterationOnAJoinTreeIsExact) {
  for (int seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    Load(RandomModel(seed));
    const auto propagator = Make(MiniBucketJoinGraph(Plan({})));
    propagator->Iterate(resources_);
    const Propagator::Estimates estimates = *propagator->Read(resources_);
    EXPECT_PRED2(Close, estimates.log_z, truth_.log_z);
    if (truth_.log_z > kLogZero) ExpectMarginals(estimates.marginals, 1e-9);
    propagator->Iterate(resources_);
    EXPECT_TRUE(propagator->converged() || truth_.log_z == kLogZero);
  }
  EXPECT_EQ(resources_.memory->used(), 0);
}

TEST_F(PropagationTest, IbpIsExactOnAPolytreeAsItIsWritten) {
  // Unsorted and empty scopes, a zero, a one-state variable and one in no factor.
  graph_ = std::make_shared<FactorGraph>(
      TinyModel({2, 3, 2, 2, 1, 3}, {{{2, 0, 3}, {1, 2, 0, 4, 5, 6, 7, 8}},
                                     {{3, 1, 4}, {3, 1, 2, 0, 5, 1}},
                                     {{0}, {0.2, 0.8}},
                                     {{}, {7}}}));
  truth_ = Enumerate(*graph_);
  for (const double damping : {0.0, 0.5}) {
    const Propagator::Estimates estimates = Converge(BetheJoinGraph(*graph_), damping);
    EXPECT_NEAR(estimates.log_z, truth_.log_z, 1e-7);
    ExpectMarginals(estimates.marginals, 1e-7);
  }
}

TEST_F(PropagationTest, LoopyEstimatesAreCloseUnderWeakCouplings) {
  for (int seed = 0; seed < 6; ++seed) {
    LoadSpinGlass(seed, 0.25);
    for (const JoinGraph& joined :
         {BetheJoinGraph(*graph_), MiniBucketJoinGraph(Plan({.variables = 3}))}) {
      const Propagator::Estimates estimates = Converge(joined, 0.2);
      EXPECT_NEAR(estimates.log_z, truth_.log_z, 0.03);
      ExpectMarginals(estimates.marginals, 0.01);
    }
  }
}

TEST_F(PropagationTest, NeverInventsAZero) {
  for (int seed = 0; seed < 120; ++seed) {
    Load(RandomModel(seed));
    const auto propagator = Make(BetheJoinGraph(*graph_));
    for (int i = 0; i < 1100 && !propagator->converged(); ++i) propagator->Iterate(resources_);
    const double log_z = propagator->Read(resources_)->log_z;
    EXPECT_TRUE(std::isfinite(log_z) || (log_z == kLogZero && truth_.log_z == kLogZero)) << seed;
  }
}

TEST_F(PropagationTest, StoppingAndResumingChangesNothing) {
  LoadSpinGlass(3);
  const auto whole = Make(BetheJoinGraph(*graph_), 0.3);
  const auto sliced = Make(BetheJoinGraph(*graph_), 0.3);
  for (int i = 0; i < 3; ++i) {
    whole->Iterate(resources_);
    EXPECT_GT(RunInSlices([&](const Resources& slice) { return sliced->Iterate(slice); }), 0);
  }
  EXPECT_EQ(sliced->Read(resources_)->marginals, whole->Read(resources_)->marginals);
}

TEST_F(PropagationTest, MiniClustersBoundEveryJoint) {
  for (int seed = 0; seed < 12; ++seed) {
    LoadSpinGlass(seed);
    const BucketLimits limits{.variables = 2 + seed % 3};
    const bool by_content = seed % 2 == 0;
    const ClusterBeliefs upper = Cluster({Elimination::kMax, limits, by_content});
    const ClusterBeliefs lower = Cluster({Elimination::kMin, limits, by_content});
    const ClusterBeliefs mean = Cluster({Elimination::kMean, limits, by_content});
    EXPECT_FALSE(upper.exact);
    EXPECT_EQ(upper.width, limits.variables);
    for (int variable = 0; variable < graph_->variable_count(); ++variable) {
      for (const int state : {0, 1}) {
        const double joint = truth_.log_z + std::log(truth_.marginals[variable][state]);
        EXPECT_GT(upper.log_joint[variable][state], joint);
        EXPECT_LT(lower.log_joint[variable][state], joint);
        EXPECT_GT(upper.log_joint[variable][state], mean.log_joint[variable][state]);
        EXPECT_LT(lower.log_joint[variable][state], mean.log_joint[variable][state]);
      }
    }
  }
  EXPECT_EQ(resources_.memory->used(), 0);
}

TEST_F(PropagationTest, TheMeanIsExactOnFlatTables) {
  LoadSpinGlass(0, 0);
  for (const std::vector<double>& joint :
       Cluster({Elimination::kMean, {.variables = 2}}).log_joint) {
    EXPECT_NEAR(LogSumExp(joint), truth_.log_z, 1e-9);
  }
}

}  // namespace
}  // namespace bracket::test
