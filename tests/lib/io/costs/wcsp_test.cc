#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/lib/io/costs/reading.h"
#include "tests/lib/support/status.h"

namespace bracket::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr char kWcsp[] =
    "shop#1 2 3 3 10\n"
    "2 3\n"
    "2 1 0 1 2\n"
    "0 1 0\n"
    "2 0 7\n"
    "1 1 0 1\n"
    "2 4\n"
    "0 2 0\n";

Model WcspModel(const std::string& text) { return ReadText(text, "m.wcsp").value().value; }

TEST(ReadWcsp, SumsDefaultsTuplesAndConstantsBelowTheBound) {
  for (const std::string& text :
       {std::string(kWcsp), "\xEF\xBB\xBF" + absl::StrReplaceAll(kWcsp, {{"\n", "\r\n"}})}) {
    const Model model = WcspModel(text);
    EXPECT_THAT(AllTotals(model), ElementsAre("3", "3", "inf", "2", "3", "7"));
    // No single entry rules out the total of 13.
    EXPECT_THAT(AllLogWeights(model), ElementsAre(-3, -3, -13, -2, -3, -7));
    EXPECT_TRUE(model.costs->BoundMatters(model));
  }
}

TEST(ReadWcsp, GivesNoWeightToAnEntryThatCannotBeatTheBound) {
  const Model model = WcspModel("m 2 3 2 10  3 1  1 0 0 2 1 5 2 6  1 1 4 0");
  EXPECT_THAT(model.costs->tables[0], ElementsAre(0, 5, 6));
  EXPECT_THAT(model.factors[0].log_values, ElementsAre(0, -5, kLogZero));
  EXPECT_FALSE(model.costs->BoundMatters(model));
}

TEST(ReadWcsp, KeepsAll64BitsAndSaturatesSums) {
  const Model model = WcspModel(
      "m 1 3 3 9223372036854775807  3"
      "  1 0 9007199254740993 1 2 9223372036854775806  1 0 0 2 1 1 2 9223372036854775806  0 0 1 2");
  EXPECT_THAT(AllTotals(model), ElementsAre("9007199254740995", "9007199254740996", "inf"));
  EXPECT_THAT(AllTotals(WcspModel("m 0 0 2 9  0 9223372036854775806 0  0 9223372036854775806 0")),
              ElementsAre("inf"));
}

TEST(ReadWcsp, SharesTablesAsToulbar2Does) {
  // Up to three variables, the borrower's default cost is ignored.
  EXPECT_THAT(WcspModel("m 2 2 2 99  2 2  -1 0 3 1 1 5  1 1 7 -1").costs->tables[1],
              ElementsAre(3, 5));
  EXPECT_THAT(
      WcspModel("m 4 2 2 99  1 1 1 2  -4 0 1 2 3 3 1 0 0 0 1 5  4 2 1 0 3 7 -1").costs->tables[1],
      ElementsAre(7, 5));
}

TEST(ReadWcsp, NamesWhatItRefuses) {
  for (const auto& [from, to, message] : std::vector<std::array<const char*, 3>>{
           {"\n2 3\n", "\n2 -3\n",
            "m.wcsp:2: domain size \"-3\": a negative size declares an interval"},
           {"1 0 1 2\n", "1 0 -1 salldiff\n",
            ":3: function 0: the global cost function \"salldiff\""},
           {"2 1 0 1", "2 1 1 1", ":3: scope of function 0: variable 1 is repeated"},
           {"2 0 7", "2 2 7", ":5: state of variable 0 in tuple 1 of function 0: expected"},
           {"2 0 7", "2 0 -7", ":5: cost of tuple 1 of function 0: expected a whole number"},
           {"2 0 7", "2 0 0.5", ":5: cost of tuple 1"},
           {"1 1 0 1\n", "1 1 0 -1\n", ":6: function 1: it reuses shared table 1, but 0 have"},
           {"0 2 0\n", "", ":7: arity of function 2: the file ends here"},
           {" 10\n", " 9223372036854775808\n", ":1: upper bound"}}) {
    EXPECT_THAT(ReadText(absl::StrReplaceAll(kWcsp, {{from, to}}), "m.wcsp"),
                IsRefusedWith(message));
  }
  EXPECT_THAT(ReadText("m 2 3 2 9  2 3  -1 0 0 0  1 1 0 -1", "m.wcsp"),
              IsRefusedWith("domain sizes differ"));
  EXPECT_THAT(ReadText(absl::StrCat(kWcsp, "0 1 0"), "m.wcsp").value().warnings,
              ElementsAre(HasSubstr("is the function count of 3 too low?")));
}

TEST(ReadWcsp, RefusesVastSparseTablesBeforeExpandingAny) {
  const absl::Status one = ReadText("m 3 999 1 9  999 999 999\n3 0 1 2 0 0", "m.wcsp").status();
  EXPECT_TRUE(absl::IsResourceExhausted(one));
  EXPECT_THAT(one.ToString(), HasSubstr("m.wcsp:2: function 0: its table over 3 variables"));

  std::string many = "m 2 5000 20 9  5000 5000";
  for (int i = 0; i < 20; ++i) many += "  2 0 1 0 0";
  EXPECT_THAT(ReadText(many, "m.wcsp").status().ToString(),
              HasSubstr("function 10: the sparse and shared tables so far"));
}

}  // namespace
}  // namespace bracket::test
