#include "absl/strings/str_cat.h"
#include "tests/lib/io/network/sample_file.h"

namespace bracket::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr SampleFile kBif = {"n.bif", R"(network "a farm" { property "a; b" ; }
variable Age { type discrete [ 2 ] { <5, 12+ }; property url http://x; }
variable Soil { type discrete[2] { table, Dry/Wet }; } /* two
lines */ variable Yield { type discrete [ 2 ] { 1, 0 }; }
probability ( Yield | Age, Soil ) {
  (<5, table) 0.1, 0.9; (12+, table) 0.3, 0.7; // the first parent is fastest
  (<5, Dry/Wet) 0.2, 0.8;
  (12+, Dry/Wet) 0.4, 0.6;
}
probability ( Age ) { table 0.5 0.5; }
probability ( Soil ) { default 0.25, 0.75; }
)"};

auto IsTheYieldTable() { return ElementsAre(0.1, 0.9, 0.2, 0.8, 0.3, 0.7, 0.4, 0.6); }

TEST(Bif, MatchesRowsByName) {
  const Model model = kBif.ModelOf();
  EXPECT_THAT(model.variable_names, ElementsAre("Age", "Soil", "Yield"));
  EXPECT_THAT(model.state_names[1], ElementsAre("table", "Dry/Wet"));
  EXPECT_THAT(model.factors[0].scope, ElementsAre(0, 1, 2));
  EXPECT_THAT(Plain(model.factors[0]), IsTheYieldTable());
  EXPECT_THAT(Plain(model.factors[2]), ElementsAre(0.25, 0.75));
}

TEST(Bif, RowsOverrideTheTableAndTheDefault) {
  for (const char* rest : {"default 0.2 0.8;", "table 1 0.2 1 1  0 0.8 0 0;"})
    EXPECT_THAT(Plain(kBif.ModelOf({{"(<5, Dry/Wet) 0.2, 0.8;", rest}}).factors[0]),
                IsTheYieldTable());
}

TEST(Bif, TakesEveryDialectAndHowFilesAreSaved) {
  for (const Model& model : {kBif.ModelOf({{",", " "}, {"|", ""}, {"Age", "\"Âge du pré\""}}),
                             kBif.ModelOf({{"\n", "\r\n"}, {"network", "\xEF\xBB\xBFnetwork"}}),
                             kBif.ModelOf({{"\n", "\r"}}), kBif.ModelOf({{" ", "\xC2\xA0"}}),
                             kBif.ModelOf({{"Dry/Wet", "très sec"}}),
                             kBif.ModelOf({{"  (<5, Dry", "property no semicolon\n(<5, Dry"}})}) {
    EXPECT_THAT(Plain(model.factors[0]), IsTheYieldTable());
  }
  EXPECT_EQ(kBif.ModelOf({{"Dry/Wet", "très sec"}}).state_names[1][1], "très sec");
  EXPECT_THAT(kBif.Read({{"0.9", "0.8999999"}}).value().warnings, testing::IsEmpty());
}

TEST(Bif, ABlockMayPrecedeItsVariables) {
  const Model model =
      kBif.ModelOf({{"probability ( Age ) { table 0.5 0.5; }", ""},
                    {"variable Age", "probability(Age){property };table 1 0;} variable Age"}});
  EXPECT_THAT(Plain(model.factors[2]), ElementsAre(1, 0));
}

TEST(Bif, NamesTheLineAndTheCause) {
  const auto refuses = [](const char* from, const char* to, const char* message) {
    EXPECT_THAT(kBif.Read({{from, to}}), IsRefusedWith(message));
  };
  refuses("(<5, Dry/Wet) 0.2, 0.8;", "",
          R"(n.bif:5: definition of "Yield": the row ("<5", "Dry/Wet") is missing)");
  refuses("(12+, Dry/Wet)", "(12+, table)",
          R"(:8: definition of "Yield": the row ("12+", "table") is given twice)");
  refuses("(12+, Dry/Wet)", "(1, table)",
          R"(:8: definition of "Yield": "1" is not a state of "Age")");
  refuses("(12+, Dry/Wet)", "(12+)", "the row's label has 1 entry, and needs 2");
  refuses("0.4, 0.6", "0,4 0,6", ":8: definition of \"Yield\": the row has 4 entries, and needs 2");
  refuses("0.4", "-0.4", "expected a non-negative number, found \"-0.4\"");
  refuses("0.75; }", "0.7", ":11: definition of \"Soil\": the file ends");
  refuses("table 0.5 0.5;", "", "the table is missing");
  refuses("probability ( Age ) { table 0.5 0.5; }", "", ":2: variable \"Age\": it has no table");
  refuses("( Age ) { table", "( Age | Yield ) { default", "its own ancestor");
  refuses("Age, Soil", "Age, Rain", "parent \"Rain\" is not a variable");
  refuses("Age, Soil", "Age, Age", "parent \"Age\" is repeated");
  refuses("Age, Soil", "Age, Yield", "is the node itself");
  refuses("discrete[2]", "discrete[3]", ":3: variable \"Soil\": it declares 3 states, and lists 2");
  refuses("discrete[2]", "continuous", "continuous variables are not supported");
  refuses("lines */", "", ":3: BIF: a comment is never closed");
  refuses("Soil", "Sol\xE9", ":3: variable \"Sol\\xe9\": its name is not UTF-8");
  refuses("Soil", "\xED\xA0\x80", "is not UTF-8");
  refuses("Soil", "\xF4\x90\x80\x80", "is not UTF-8");
  EXPECT_THAT(ReadModel("", "n.bif"), IsRefusedWith("n.bif:1: network: the file is empty"));
  EXPECT_THAT(kBif.Read({{"0.6", "0.1"}}).value().warnings,
              ElementsAre(HasSubstr(R"(the row ("12+", "Dry/Wet") sums to 0.5)")));
}

TEST(Bif, KeepsNoisyMaxFactored) {
  const std::pair marked = {"(12+, Dry/Wet) 0.4, 0.6;", "property function max;"};
  const Model model = kBif.ModelOf({marked});
  ASSERT_EQ(model.noisy_nodes.size(), 1);
  // The child stays in its first state only if the leak and every present cause leave it there.
  EXPECT_THAT(Plain(Expand(model.noisy_nodes[0], model.domains)),
              ElementsAre(0.1, 0.9, 0.02, 0.98, 0.03, 0.97, 0.006, 0.994));
  EXPECT_THAT(kBif.Read({marked, {"(<5, Dry/Wet) 0.2, 0.8;", ""}}),
              IsRefusedWith(R"(("<5", "Dry/Wet") is missing)"));
  EXPECT_THAT(kBif.Read({marked, {"(<5, table) 0.1, 0.9;", ""}}),
              IsRefusedWith(R"(("<5", "table") is missing)"));
  EXPECT_THAT(kBif.Read({marked, {"0.8", "0.1"}}), IsRefusedWith("sums to 0.3"));
  EXPECT_THAT(kBif.Read({{"0.6;", "0.6; property function max;"}}),
              IsRefusedWith("several causes"));
  EXPECT_THAT(kBif.Read({{"0.6;", "0.6; property function plus;"}}),
              IsRefusedWith("function \"plus\" is not supported"));

  const std::pair lone = {"variable Age", "variable Lone { type discrete[1] {a}; } variable Age"};
  EXPECT_THAT(kBif.Read({marked, lone}).value().warnings, ElementsAre(HasSubstr("uniform")));
  EXPECT_THAT(kBif.Read({lone}), IsRefusedWith("\"Lone\": it has no table"));
}

TEST(Bif, RefusesAVastTableBeforeAllocatingIt) {
  const auto with_parents = [](int count, const char* body) {
    std::string text;
    std::string heading = "probability ( v0";
    for (int i = 0; i <= count; ++i) {
      absl::StrAppend(&text, "variable v", i, " { type discrete[2] {a, b}; }\n");
      if (i > 0) absl::StrAppend(&heading, " v", i);
    }
    return text + heading + ") {" + body + "}";
  };
  EXPECT_THAT(ReadModel(with_parents(50, "default 1 0;"), "n.bif"), IsTooLargeWith("n.bif:52:"));
  EXPECT_THAT(ReadModel(with_parents(20, "default 1 0;"), "n.bif", {.max_bytes = 1 << 20}),
              IsTooLargeWith("1048576 bytes"));
  EXPECT_THAT(ReadModel(with_parents(29, ""), "n.bif"), IsRefusedWith("is missing"));
}

}  // namespace
}  // namespace bracket::test
