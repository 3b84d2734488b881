#include "lib/io/uai_evidence.h"

#include <gmock/gmock.h>

#include <utility>

#include "tests/lib/support/random_model.h"
#include "tests/lib/support/status.h"

namespace bracket {
namespace {

using test::IsRefusedWith;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr int kDomains[] = {2, 2, 3, 2, 1, 2, 2};

auto Parse(const char* text, EvidenceLayout layout = EvidenceLayout::kDetect) {
  return ReadUaiEvidence(text, "e.evid", kDomains, layout);
}

TEST(ReadUaiEvidence, TellsTheLayoutsApart) {
  const std::pair<const char*, Evidence> cases[] = {
      {"0", {}},
      {"1 0\n", {}},
      {"1 6 0", {{6, 0}}},
      {"1\r\n1 5 1\r\n", {{5, 1}}},
      {"1\n2 5 1 2 2", {{5, 1}, {2, 2}}},
      {"/* Evidence */\n2\n5 1\n2 2\n", {{5, 1}, {2, 2}}},
      {"2 5 1 5 1", {{5, 1}}},
  };
  for (const auto& [text, evidence] : cases) {
    const auto parsed = Parse(text);
    ASSERT_TRUE(parsed.ok()) << parsed.status();
    EXPECT_EQ(parsed->value, evidence) << text;
    EXPECT_THAT(parsed->warnings, ElementsAre()) << text;
  }
}

TEST(ReadUaiEvidence, PrefersPlainWithAWarningUnlessTold) {
  const char* const text = "2 0 1 3 1";
  EXPECT_EQ(Parse(text).value().value, (Evidence{{0, 1}, {3, 1}}));
  EXPECT_THAT(Parse(text).value().warnings, ElementsAre(HasSubstr("read as 2 observations")));
  EXPECT_THAT(Parse(text, EvidenceLayout::kPlain).value().warnings, ElementsAre());
  EXPECT_THAT(Parse(text, EvidenceLayout::kCounted), IsRefusedWith("holds 2 samples"));
}

TEST(ReadUaiEvidence, WarnsOfPairsAfterACountOfZero) {
  const Parsed<Evidence> parsed = Parse("0\n3 1").value();
  EXPECT_EQ(parsed.value, Evidence());
  EXPECT_THAT(parsed.warnings, ElementsAre(HasSubstr("nothing is observed")));
}

TEST(ReadUaiEvidence, NamesThePlaceAndTheCauseOfAFault) {
  const std::pair<const char*, const char*> cases[] = {
      {"1\n7 0", "e.evid:2: variable of observation 1 of 1: expected a whole number from 0 to 6"},
      {"1\n2 3", "e.evid:2: state of variable 2: expected a whole number from 0 to 2"},
      {"1\n1 2 3", "e.evid:2: state of variable 2"},
      {"1 6", "state of variable 6: the file ends here"},
      {"2 5 1", "variable of observation 2 of 2: the file ends here"},
      {"2000000000 5 1", "the file ends here"},
      {"1\n5 1\n6 1", "e.evid:3: after the last observation"},
      {"2 5 1 5 0", "observed as both 1 and 0"},
      {"3\n1 5 1\n1 5 0\n0", "e.evid:1: sample count: the file holds 3 samples"},
      {"1 -1 0", "found \"-1\""},
      {"", "e.evid:1: observation count: the file is empty"},
      {"rain=yes", "observation count"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT(Parse(text), IsRefusedWith(message)) << text;
}

TEST(ReadUaiEvidence, WorksWithoutTheModel) {
  EXPECT_EQ(ReadUaiEvidence("1 1 35 9", "e", std::nullopt).value().value, (Evidence{{35, 9}}));
}

TEST(WriteUaiEvidence, IsReadBack) {
  for (int seed = 0; seed < 100; ++seed) {
    const FactorGraph graph = test::RandomModel(seed);
    const Evidence evidence = test::RandomEvidence(graph, seed);
    EXPECT_EQ(ReadUaiEvidence(WriteUaiEvidence(evidence), "e", graph.domains).value().value,
              evidence);
  }
}

}  // namespace
}  // namespace bracket
