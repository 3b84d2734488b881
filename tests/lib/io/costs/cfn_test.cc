#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/lib/io/costs/reading.h"
#include "tests/lib/support/status.h"

namespace bracket::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr char kCfn[] = R"(# dinner
{"problem": {"name": "menu", "mustbe": "<3.00"},
 "variables": {"dish": ["fish", "cr\u00eape"], "wine": 2},
 "functions": {
  "again": {"scope": ["wine"], "costs": "price"}, // defined below
  "price": {"scope": [0], "costs": [0.1, 2]},
  "match": {"scope": ["dish", "wine"], "defaultcost": -0.25, "costs": ["fish", "v1", inf, 1, 0, 1e-2]},
  "cover": {"scope": [], "costs": [-0.05]}}}
)";

Model CfnModel(const std::string& text) { return ReadText(text, "m.cfn").value().value; }

// One variable with a state for each cost.
std::string UnaryCfn(const std::string& bound, int states, const std::string& costs) {
  return absl::StrCat("{{m ", bound, "}{", states, "}{{{0}{", costs, "}}}}");
}

TEST(ReadCfn, ReadsNamesSparseAndSharedTablesHoweverTheFileWasSaved) {
  for (const std::string& text :
       {std::string(kCfn), "\xEF\xBB\xBF" + absl::StrReplaceAll(kCfn, {{"\n", "\r\n"}}),
        absl::StrReplaceAll(kCfn, {{"\\u00ea", "ê"}, {"\"", ""}, {",", " "}, {"[", "{"}}),
        absl::StrReplaceAll(kCfn, {{"}}}", "}}"}}),
        std::string("{{menu <3.00} {dish {fish crêpe} wine 2} {{{1} price} price {{0} {.1 +2.}}"
                    "{{0 1} -0.25 {0 1 inf crêpe 0 0.01}} {{} -0.05 {}}}}")}) {
    const Parsed<Model> parsed = ReadText(text, "m.cfn").value();
    EXPECT_THAT(parsed.warnings, ElementsAre());
    const Model& model = parsed.value;
    EXPECT_THAT(model.variable_names, ElementsAre("dish", "wine"));
    EXPECT_THAT(model.state_names,
                ElementsAre(ElementsAre("fish", "crêpe"), ElementsAre("0", "1")));
    EXPECT_THAT(AllTotals(model), ElementsAre("-0.10", "inf", "2.06", "inf"));
    EXPECT_THAT(model.factors[2].log_values, ElementsAre(0.25, kLogZero, -0.01, 0.25));
    EXPECT_EQ(model.log_constant, 0.05);
  }
}

TEST(ReadCfn, DecodesJsonsEscapedSlash) {
  EXPECT_THAT(CfnModel(R"({{m <9} {x ["a\/b" "c\\/d"]} {}})").state_names[0],
              ElementsAre("a/b", R"(c\/d)"));
}

TEST(ReadCfn, NegatesAFileThatMaximises) {
  const Model model = CfnModel(UnaryCfn(">-0.5", 6, "1.5 -0.4 -0.5 0 inf -inf"));
  EXPECT_FALSE(model.named());
  EXPECT_THAT(AllTotals(model), ElementsAre("1.5", "-0.4", "-inf", "0.0", "-inf", "-inf"));
  EXPECT_THAT(AllLogWeights(model), ElementsAre(1.5, -0.4, kLogZero, 0, kLogZero, kLogZero));
}

TEST(ReadCfn, KeepsACostAboveTheBoundThatANegativeOneMakesUpFor) {
  const Model model = CfnModel("{{m <5}{2 2}{{{0}{8 9}} {{1}{-4 0}}}}");
  EXPECT_THAT(AllTotals(model), ElementsAre("4", "inf", "inf", "inf"));
  EXPECT_THAT(model.factors[0].log_values, ElementsAre(-8, kLogZero));
}

TEST(ReadCfn, ParsesDecimalsExactly) {
  EXPECT_THAT(AllTotals(CfnModel(UnaryCfn("<9000000000.000000000", 4,
                                          "8999999999.999999999 0.29 1234e-9 -0.12E+2"))),
              ElementsAre("8999999999.999999999", "0.290000000", "0.000001234", "-12.000000000"));
  const Parsed<Model> cut = ReadText(UnaryCfn("<9.0", 3, "1.500 -1.29 1e-999"), "m.cfn").value();
  EXPECT_THAT(AllTotals(cut.value), ElementsAre("1.5", "-1.2", "0.0"));
  EXPECT_THAT(cut.warnings, ElementsAre(HasSubstr("\"-1.29\" are cut to the 1 decimals")));
}

TEST(ReadCfn, TellsNamesFromIndices) {
  const std::string text = "{{m <9}{a {1 2}}{{{a} 0 {@ 5}}}}";
  const auto with = [&](const char* state) { return absl::StrReplaceAll(text, {{"@", state}}); };
  EXPECT_THAT(AllTotals(CfnModel(with("\"1\""))), ElementsAre("5", "0"));
  EXPECT_THAT(ReadText(with("1"), "m.cfn"), IsRefusedWith("both a name and the index of another"));
}

TEST(ReadCfn, NamesWhatItRefuses) {
  for (const auto& [from, to, message] : std::vector<std::array<const char*, 3>>{
           {"<3.00", "3.00", "m.cfn:2: bound: expected < or >"},
           {"<3.00", "<1e9", ":2: bound: expected"},
           {"\"wine\": 2", "wine: -2",
            ":3: variable \"wine\": a negative size declares an interval"},
           {"\"wine\": 2", "dish: 2", ":3: variable \"dish\": the name \"dish\" is repeated"},
           {"cr\\u00eape", "cr\xEApe", "is not UTF-8"},
           {"\"wine\": 2", "wine: 2 vast: 9999999",
            ":3: variable \"vast\": the variables in no factor"},
           {"\"costs\": \"price\"", "type: salldiff, params: {}",
            ":5: function \"again\": the global cost function \"salldiff\" is not supported"},
           {"\"costs\": \"price\"", "costs: prize",
            ":5: function \"again\": it shares the table of \"prize\", but no"},
           {"\"costs\": \"price\"", "costs: again", "which has none of its own"},
           {"\"costs\": \"price\"", "costs: match", "whose domain sizes differ"},
           {"[0]", "[beer]",
            ":6: scope of function \"price\": expected a variable's name or index"},
           {"[0]", "[0, dish]", ":6: scope of function \"price\": variable \"dish\" is repeated"},
           {"[0.1, 2]", "[0.1]", ":6: function \"price\": its scope calls for 2 costs, found 1"},
           {"[0.1, 2]", "[0,1, 2]", "calls for 2 costs, found more"},
           {"[0.1, 2]", "[-inf, 2]", ":6: function \"price\": expected a cost, found \"-inf\""},
           {"[0.1, 2]", "[1e17, 2]", "passes the range of 64 bits"},
           {"[0.1, 2]", "[-9e16, 2]", "totals could pass the range of 64 bits"},
           {"\"v1\"", "v2",
            ":7: tuple of function \"match\": expected a state of variable \"wine\""},
           {"1, 0, 1e-2", "0, 1, 1",
            ":7: function \"match\": the tuple of states ( 0 1 ) is listed twice"},
           {"\"cover\"", "} \"cover\"", ":8: after the functions"},
           {"[-0.05]", "[\"-0.05]", ":8: function \"cover\": a quote is not closed"},
           {"}}}", "}", ":8: function 4: the file ends here"}}) {
    EXPECT_THAT(ReadText(absl::StrReplaceAll(kCfn, {{from, to}}), "m.cfn"), IsRefusedWith(message));
  }
  EXPECT_THAT(ReadText("{{m <9}{2}{{{0} wsum {1}}}}", "m.cfn"), IsRefusedWith("function \"wsum\""));
  const absl::Status vast = ReadText("{{m <9}{999 999 999}{big {{0 1 2} 0 {}}}}", "m.cfn").status();
  EXPECT_TRUE(absl::IsResourceExhausted(vast));
  EXPECT_THAT(vast.ToString(), HasSubstr("function \"big\": its table over 3 variables"));
}

}  // namespace
}  // namespace bracket::test
