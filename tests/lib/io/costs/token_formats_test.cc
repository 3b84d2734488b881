#include <gmock/gmock.h>

#include <cmath>

#include "absl/strings/str_replace.h"
#include "tests/lib/io/costs/reading.h"
#include "tests/lib/support/status.h"

namespace bracket::test {
namespace {

using std::log;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(ReadLg, TakesEntriesAsNaturalLogs) {
  const Model model = ReadText("MARKOV 1 5 1 1 0\n5 -0.5 +2e3 0 -inf -1e30", "m.LG").value().value;
  EXPECT_THAT(model.factors[0].log_values, ElementsAre(-0.5, 2000, 0, kLogZero, kLogZero));
  for (const std::string bad : {"inf", "nan", "1e30", "-1,5", ""}) {
    EXPECT_THAT(ReadText("MARKOV 1 1 1 1 0\n1 " + bad, "m.lg"),
                IsRefusedWith(":2: entry 0 of factor 0"));
  }
}

constexpr char kErgoTables[] = "2\n2 3\n1 1\n0\n/* Probabilities */\n6 1 2 3 4 5 6\n3 .2 .3 .5\n";
constexpr char kErgoNames[] = "/* Names */\nwet#1 sky\n";
constexpr char kErgoLabels[] = "/* Labels */\nno yes\nno été rain\n";
const std::string kErgo = std::string(kErgoTables) + kErgoNames + kErgoLabels;

TEST(ReadErgo, PutsTheChildLastAndKeepsNames) {
  for (const std::string& text :
       {kErgo, "\xEF\xBB\xBF" + absl::StrReplaceAll(kErgo, {{"\n", "\r\n"}})}) {
    const Model model = ReadText(text, "m.erg").value().value;
    EXPECT_THAT(model.factors[0].scope, ElementsAre(1, 0));
    EXPECT_DOUBLE_EQ(model.LogWeight(Assignment{0, 1}), log(3) + log(0.3));
    EXPECT_THAT(model.variable_names, ElementsAre("wet#1", "sky"));
    EXPECT_THAT(model.state_names[1], ElementsAre("no", "été", "rain"));
  }
}

TEST(ReadErgo, NeedsNeitherNamesNorLabels) {
  EXPECT_FALSE(ReadText(kErgoTables, "m.erg").value().value.named());
  EXPECT_THAT(ReadText(std::string(kErgoTables) + kErgoNames, "m.erg").value().value.state_names[0],
              ElementsAre("0", "1"));
  EXPECT_THAT(ReadText(kErgo + "/* Places */ 1 2", "m.erg").value().warnings,
              ElementsAre(HasSubstr("ignored the rest")));
}

TEST(ReadErgo, NamesWhatItRefuses) {
  for (const auto& [from, to, message] : std::vector<std::array<const char*, 3>>{
           {"\n1 1\n", "\n1 0\n", "m.erg:3: scope of variable 0: variable 0 is its own parent"},
           {"6 1 2", "5 1 2", ":6: table size of variable 0: expected 6"},
           {"wet#1", "sky", ":9: names of the variables: the name \"sky\" is repeated"},
           {"wet#1", "wet lawn", ":12: after the labels"},
           {" rain", "", ":12: labels of \"sky\": the file ends here"}}) {
    EXPECT_THAT(ReadText(absl::StrReplaceAll(kErgo, {{from, to}}), "m.erg"),
                IsRefusedWith(message));
  }
}

constexpr char kLibDai[] = "# gaps\n2\n\n2\n7 1\n2 3\n3\n1 2\n4 5\n2 3\n\n1\n7\n2\n2\n0 1\n1 10\n";

TEST(ReadLibDai, HasTheFirstLabelFastestAndZerosLeftOut) {
  const Model model = ReadText(kLibDai, "m.fg").value().value;
  EXPECT_THAT(model.variable_names, ElementsAre("1", "7"));
  EXPECT_THAT(model.domains, ElementsAre(3, 2));
  EXPECT_THAT(AllLogWeights(model),
              ElementsAre(kLogZero, log(2) + log(10), log(3), kLogZero, log(5), kLogZero));
  EXPECT_FALSE(ReadText("1  2 1 0 2 2 0", "m.fg").value().value.named());
}

TEST(ReadLibDai, NamesWhatItRefuses) {
  for (const auto& [from, to, message] : std::vector<std::array<const char*, 3>>{
           {"7 1", "7 7", "m.fg:5: scope of factor 0: label 7 is repeated"},
           {"\n7\n2\n", "\n7\n3\n", ":14: size of label 7 in factor 1: found 3, but an earlier"},
           {"4 5", "6 5", ":9: index of an entry of factor 0: expected a whole number from 0 to 5"},
           {"4 5", "4 -5", ":9: entry 4 of factor 0: \"-5\" is negative"},
           {"4 5", "1 5", "factor 0: entry 1 is listed twice"}}) {
    EXPECT_THAT(ReadText(absl::StrReplaceAll(kLibDai, {{from, to}}), "m.fg"),
                IsRefusedWith(message));
  }
  EXPECT_TRUE(absl::IsResourceExhausted(ReadText("1  3 0 1 2 999 999 999 0", "m.fg").status()));
}

TEST(ReadOptions, CapTheTablesOfEveryTokenFormat) {
  std::string ones;
  for (int i = 0; i < 1000; ++i) ones += " 1";
  for (const auto& [file_name, text] :
       std::vector<std::array<std::string, 2>>{{"m.uai", "MARKOV 1 1000 1 1 0 1000" + ones},
                                               {"m.lg", "MARKOV 1 1000 1 1 0 1000" + ones},
                                               {"m.erg", "1 1000 0 1000" + ones},
                                               {"m.fg", "1 1 0 1000 0"},
                                               {"m.wcsp", "m 1 1000 1 9 1000 1 0 0 0"},
                                               {"m.cfn", "{{m <9}{1000}{{{0}{" + ones + "}}}}"}}) {
    EXPECT_TRUE(ReadText(text, file_name, {.max_bytes = 20'000}).ok()) << file_name;
    const absl::Status status = ReadText(text, file_name, {.max_bytes = 7'000}).status();
    EXPECT_TRUE(absl::IsResourceExhausted(status)) << status;
    EXPECT_THAT(status.ToString(), HasSubstr(file_name + ":1: "));
  }
}

}  // namespace
}  // namespace bracket::test
