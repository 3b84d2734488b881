#include "server/names.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "bracket/v1/bracket.pb.h"
#include "server/model_message.h"

namespace bracket::server {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;

v1::ModelDefinition Clinic() {
  v1::ModelDefinition definition;
  const auto add = [&](const char* name, std::initializer_list<const char*> states) {
    v1::ModelDefinition::Variable& variable = *definition.add_variables();
    variable.set_name(name);
    for (const char* state : states) variable.add_states(state);
  };
  add("Smoker", {"yes", "no"});
  add("Stage", {"1", "2", "2.5"});
  add("pH", {"low", "LOW"});
  add("PH", {"x"});
  v1::ModelDefinition::Factor& factor = *definition.add_factors();
  factor.add_variables("Smoker");
  factor.add_values(0.25);
  factor.add_values(0);
  return definition;
}

absl::StatusOr<Parsed<Model>> ReadDefinition(const v1::ModelDefinition& definition) {
  return ReadModelMessage(definition.SerializeAsString(), "m");
}

template <typename T>
std::string ErrorOf(const absl::StatusOr<T>& result) {
  return std::string(result.status().message());
}

TEST(Names, TypedNamesAreFoundWhereOnlyOneFits) {
  const Model model = ReadDefinition(Clinic())->value;
  NameFinder names(model);
  EXPECT_EQ(*names.Variable(" smoker\u00a0"), 0);
  EXPECT_EQ(*names.Variable("PH"), 3);
  EXPECT_EQ(*names.Variable("1"), 1);
  EXPECT_THAT(ErrorOf(names.Variable("ph")), EndsWith(R"(did you mean "pH" or "PH"?)"));
  EXPECT_EQ(*names.State(0, "NO "), 1);
  EXPECT_EQ(*names.State(2, "LOW"), 1);
  EXPECT_THAT(ErrorOf(names.State(2, "Low")), EndsWith(R"(did you mean "low" or "LOW"?)"));
}

TEST(Names, FoldingKeepsWhatCouldMeanSomethingElse) {
  EXPECT_EQ(FoldName("ÉTAT Ω"), "état ω");
  EXPECT_EQ(FoldName("A\xC9"), "a\xC9");
  EXPECT_EQ(FoldName("0.500"), "0.5");
  EXPECT_EQ(FoldName("10.000"), "10.000");
  EXPECT_EQ(FoldName("100"), "100");
}

TEST(Names, ANameWinsOverAnIndex) {
  const Model model = ReadDefinition(Clinic())->value;
  const NameFinder names(model);
  for (const char* one : {"1", " 1", "1.0"}) EXPECT_EQ(*names.State(1, one), 0) << one;
  EXPECT_EQ(*names.State(1, "2.50"), 2);
  EXPECT_EQ(*names.State(0, "1"), 1);
  EXPECT_FALSE(NameFinder(model, NameFinder::Indices::kOnlyWithoutNames).State(0, "1").ok());
  const Model unnamed{{{2, 3}}};
  EXPECT_EQ(*NameFinder(unnamed, NameFinder::Indices::kOnlyWithoutNames).State(1, "2.0"), 2);
}

TEST(Names, AFilesOwnNumbersHaveNoIndicesBesideThem) {
  const Model model{{{2, 2}}, {"1", "7"}, {{"a", "b"}, {"a", "b"}}, {{"1", 0}, {"7", 1}}};
  NameFinder names(model);
  EXPECT_EQ(*names.Variable("7.0"), 1);
  EXPECT_FALSE(names.Variable("0").ok());
}

TEST(Names, AnUnknownNameGetsTheNearestOrAll) {
  const Model model = ReadDefinition(Clinic())->value;
  NameFinder names(model);
  EXPECT_EQ(ErrorOf(names.Variable("Smoke")),
            R"(no variable is named "Smoke"; did you mean "Smoker"?)");
  EXPECT_EQ(ErrorOf(names.State(0, "perhaps")),
            R"(variable "Smoker" has no state named "perhaps"; it has "yes", "no")");
}

TEST(ModelMessage, GivesItsTables) {
  const Model model = ReadDefinition(Clinic())->value;
  EXPECT_THAT(model.domains, ElementsAre(2, 3, 2, 1));
  EXPECT_THAT(model.factors[0].log_values, ElementsAre(std::log(0.25), kLogZero));
}

TEST(ModelMessage, ErrorsNameTheField) {
  using Definition = v1::ModelDefinition;
  const auto error = [](void (*change)(Definition&)) {
    Definition definition = Clinic();
    change(definition);
    return ErrorOf(ReadDefinition(definition));
  };
  EXPECT_EQ(error([](Definition& d) { d.mutable_variables(1)->set_name("Smoker"); }),
            R"(m: variables[1].name: "Smoker" is taken)");
  EXPECT_EQ(error([](Definition& d) { d.mutable_variables(0)->add_states("no"); }),
            R"(m: variables[0].states: "no" is listed twice)");
  EXPECT_EQ(error([](Definition& d) { d.mutable_factors(0)->add_variables("Age"); }),
            R"(m: factors[0].variables: no variable is named "Age")");
  EXPECT_EQ(error([](Definition& d) { d.mutable_factors(0)->add_variables("Stage"); }),
            "m: factors[0].values: there are 2, and the joint states are 6");
  EXPECT_EQ(error([](Definition& d) { d.mutable_factors(0)->set_values(1, -1); }),
            "m: factors[0].values[1]: -1 must be finite and not negative");
  EXPECT_EQ(error([](Definition& d) { d.mutable_factors(0)->set_values(1, NAN); }),
            "m: factors[0].values[1]: nan must be finite and not negative");
  EXPECT_THAT(ErrorOf(ReadModelMessage("\xff\xff", "m")), EndsWith("ModelDefinition"));
}

}  // namespace
}  // namespace bracket::server
