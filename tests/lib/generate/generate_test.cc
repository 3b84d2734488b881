#include "lib/generate/generate.h"

#include <gmock/gmock.h>

#include <cmath>
#include <set>
#include <utility>

#include "lib/io/uai.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/status.h"

namespace bracket {
namespace {

using enum Family;
using test::Enumerate;
using testing::ElementsAre;

FactorGraph GraphOf(const GenerateOptions& options) { return Generate(options).value().graph; }

int CountEdges(const FactorGraph& graph) {
  std::set<std::pair<int, int>> edges;
  for (const Factor& factor : graph.factors) {
    for (size_t i = 0; i + 1 < factor.scope.size(); ++i) {
      edges.insert(std::minmax(factor.scope[i], factor.scope.back()));
    }
  }
  return static_cast<int>(edges.size());
}

TEST(Generate, DependsOnTheSeedAndNotOnTheEvidence) {
  for (const char* name : {"random", "noisy-or", "grid", "ising", "coding"}) {
    const Family family = FamilyNamed(name).value();
    const std::string text = WriteUai(GraphOf({.family = family}));
    EXPECT_EQ(text, WriteUai(GraphOf({.family = family, .evidence = 5, .likely_evidence = true})));
    EXPECT_NE(text, WriteUai(GraphOf({.family = family, .seed = 2})));
  }
}

TEST(Generate, MakesNormalisedNetworksWithTheEdgesAskedFor) {
  const std::pair<GenerateOptions, int> cases[] = {
      {{.variables = 8, .edges = 13, .states = 3}, 13},
      {{.variables = 6, .edges = 15}, 15},
      {{.variables = 1}, 0},
      {{.family = kNoisyOr, .variables = 10, .parents = 3}, 1 + 2 + 3 * 7},
      {{.family = kGrid, .rows = 3, .columns = 4}, 17},
  };
  for (const auto& [options, edges] : cases) {
    const FactorGraph graph = GraphOf(options);
    EXPECT_EQ(CountEdges(graph), edges);
    EXPECT_NEAR(Enumerate(graph).log_z, 0, 1e-12);
  }
}

TEST(Generate, NoisyOrFailsOnceForEachActiveParent) {
  const Factor last =
      GraphOf({.family = kNoisyOr, .variables = 3, .noise = 0.2, .leak = 0.1}).factors.back();
  const double off[] = {0.9, 0.9 * 0.2, 0.9 * 0.2, 0.9 * 0.04};
  for (int row = 0; row < 4; ++row)
    EXPECT_NEAR(std::exp(last.log_values[2 * row]), off[row], 1e-15);
}

TEST(Generate, IsingGridsHaveTheirShapeAndRanges) {
  EXPECT_EQ(CountEdges(GraphOf({.family = kIsing, .rows = 3, .columns = 4})), 17);
  EXPECT_EQ(GraphOf({.family = kIsing, .rows = 2, .columns = 1, .wrap = true}).factors.size(), 3);
  const FactorGraph torus =
      GraphOf({.family = kIsing, .rows = 20, .coupling = 5, .field = 0.5, .wrap = true});
  EXPECT_EQ(CountEdges(torus), 800);
  double lowest[2] = {};
  double highest[2] = {};
  for (const Factor& factor : torus.factors) {
    const size_t kind = factor.scope.size() - 1;
    lowest[kind] = std::min(lowest[kind], factor.log_values[0]);
    highest[kind] = std::max(highest[kind], factor.log_values[0]);
  }
  using testing::DoubleNear;
  EXPECT_THAT(lowest, ElementsAre(DoubleNear(-0.49, 0.01), DoubleNear(-4.9, 0.1)));
  EXPECT_THAT(highest, ElementsAre(DoubleNear(0.49, 0.01), DoubleNear(4.9, 0.1)));
}

TEST(Generate, AQuietChannelDecodesToTheBitsSent) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Generated code =
        Generate({.family = kCoding, .seed = seed, .bits = 6, .sigma = 0.1}).value();
    ASSERT_EQ(code.transmitted_bits.size(), 6);
    EXPECT_EQ(CountEdges(code.graph), 6 * 4);
    const test::Truth truth = Enumerate(code.graph);
    for (int bit = 0; bit < 6; ++bit)
      EXPECT_GT(truth.marginals[bit][code.transmitted_bits[bit]], 0.99);
  }
}

TEST(Generate, TheChannelHasTheNoiseAskedFor) {
  constexpr int kBits = 10000;
  const Generated code = Generate({.family = kCoding, .bits = kBits, .sigma = 0.5}).value();
  double flipped = 0;
  for (int bit = 0; bit < kBits; ++bit) {
    const std::vector<double>& table = code.graph.factors[bit].log_values;
    flipped += (table[1] > table[0]) != code.transmitted_bits[bit];
  }
  EXPECT_NEAR(flipped / kBits, 0.1587, 0.012);  // the normal tail beyond one deviation
}

// Over many models, a likely state is drawn as often as its probability says, so the mean
// probability of the drawn state is that of the marginal's squares.
TEST(Generate, LikelyEvidenceFollowsTheModel) {
  constexpr int kSeeds = 1500;
  for (GenerateOptions options : {GenerateOptions{.family = kNoisyOr, .variables = 4},
                                  GenerateOptions{.family = kIsing, .rows = 2, .field = 2},
                                  GenerateOptions{.family = kCoding, .bits = 2, .sigma = 0.6}}) {
    options.evidence = 1;
    double likely = 0;
    double uniform = 0;
    double squares = 0;
    for (options.seed = 0; options.seed < kSeeds; ++options.seed) {
      options.likely_evidence = true;
      const Generated generated = Generate(options).value();
      const Observation seen = generated.evidence.at(0);
      const std::vector<double> marginal = Enumerate(generated.graph).marginals[seen.variable];
      likely += marginal[seen.state];
      squares += marginal[0] * marginal[0] + marginal[1] * marginal[1];
      options.likely_evidence = false;
      uniform += marginal[Generate(options).value().evidence.at(0).state];
    }
    EXPECT_NEAR(likely / kSeeds, squares / kSeeds, 0.025);
    EXPECT_NEAR(uniform / kSeeds, 0.5, 0.035);
  }
}

TEST(Generate, ObservesDistinctVariables) {
  const Evidence evidence = Generate({.variables = 9, .evidence = 9}).value().evidence;
  ASSERT_EQ(evidence.size(), 9);
  for (int i = 0; i < 9; ++i) EXPECT_EQ(evidence[i].variable, i);
}

TEST(Generate, NamesTheFieldAtFault) {
  const std::pair<GenerateOptions, const char*> cases[] = {
      {{.variables = -1}, "variables: must be from 1"},
      {{.variables = 4, .edges = 7}, "edges: must be from 0 to 6, not 7"},
      {{.edges = 3, .parents = 1}, "edges: cannot be set along with parents"},
      {{.variables = 100, .edges = 4000}, "edges: the tables would have more than"},
      {{.variables = 100, .parents = 24}, "parents: the tables would have more than"},
      {{.states = 0}, "states:"},
      {{.sigma = 0.3}, "sigma: does not apply to the random family"},
      {{.evidence = 31}, "evidence: must be from 0 to 30"},
      {{.family = kNoisyOr, .noise = NAN}, "noise:"},
      {{.family = kNoisyOr, .leak = 1.5}, "leak:"},
      {{.family = kGrid, .rows = 100000}, "rows: times columns"},
      {{.family = kGrid, .columns = 0}, "columns:"},
      {{.family = kIsing, .coupling = -1}, "coupling:"},
      {{.family = kIsing, .field = kInfinity}, "field:"},
      {{.family = kCoding, .parents = 4, .bits = 3}, "parents: must be from 1 to 3"},
      {{.family = kCoding, .sigma = 0}, "sigma:"},
  };
  for (const auto& [options, message] : cases) {
    EXPECT_THAT(Generate(options), test::IsRefusedWith(message));
  }
  EXPECT_THAT(FamilyNamed("tree"), test::IsRefusedWith("random, noisy-or, grid, ising, coding"));
}

}  // namespace
}  // namespace bracket
