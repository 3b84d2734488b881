#include <gmock/gmock.h>

#include <cmath>

#include "lib/io/log_decimal.h"
#include "lib/runtime/random.h"
#include "tests/lib/io/costs/reading.h"
#include "tests/lib/support/random_model.h"
#include "tests/lib/support/status.h"
#include "tests/lib/support/tiny_model.h"

namespace bracket::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

Model Rewritten(const Model& model, const std::string& file_name) {
  return ReadText(WriteModel(model, file_name).value().value, file_name).value().value;
}

// With `plain`, the costs are such as WCSP holds.
Model RandomCostNetwork(uint64_t seed, bool plain) {
  Model model{RandomModel(seed)};
  Random random(seed);
  Costs& costs = model.costs.emplace();
  const int lowest = plain ? 0 : -20;
  const auto draw = [&] { return lowest + static_cast<int64_t>(random.Below(40)); };
  costs.decimals = plain ? 0 : seed % 4;
  costs.maximised = !plain && seed % 2 == 0;
  costs.constant = draw();
  costs.bound = costs.constant + 5;  // near the usual total, so that it excludes some
  for (const Factor& factor : model.factors) {
    const int64_t usual = draw();
    std::vector<int64_t>& table = costs.tables.emplace_back();
    for (const double log_value : factor.log_values) {
      table.push_back(log_value == kLogZero ? Costs::kForbidden : random.Below(5) ? usual : draw());
    }
    costs.bound += usual;
  }
  costs.FillLogs(model);
  return model;
}

TEST(WriteCosts, KeepsEveryTotalAndTheBound) {
  for (uint64_t seed = 0; seed < 16; ++seed) {
    for (const bool plain : {true, false}) {
      const Model model = RandomCostNetwork(seed, plain);
      EXPECT_EQ(AllTotals(Rewritten(model, plain ? "m.wcsp" : "m.cfn")), AllTotals(model)) << seed;
    }
  }
}

TEST(WriteLg, KeepsEveryLogExactly) {
  for (uint64_t seed = 0; seed < 16; ++seed) {
    Model model{RandomModel(seed)};
    model.log_constant = 0;
    const Model copy = Rewritten(model, "m.LG");
    ASSERT_EQ(copy.factors.size(), model.factors.size());
    for (size_t i = 0; i < model.factors.size(); ++i) {
      EXPECT_EQ(copy.factors[i].scope, model.factors[i].scope);
      EXPECT_EQ(copy.factors[i].log_values, model.factors[i].log_values);
    }
  }
}

TEST(WriteCfn, KeepsWeightsToThePrecisionThatItStates) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    const Model model{RandomModel(seed)};
    const Model copy = Rewritten(model, "m.cfn");
    EXPECT_THAT(WriteModel(model, "m.cfn").value().warnings,
                ElementsAre(HasSubstr("to " + std::to_string(copy.costs->decimals) + " decimals")));
    EXPECT_GE(copy.costs->decimals, 10);
    EXPECT_FALSE(copy.costs->BoundMatters(copy));
    const std::vector<double> truth = AllLogWeights(model);
    const std::vector<double> found = AllLogWeights(copy);
    EXPECT_TRUE(std::equal(found.begin(), found.end(), truth.begin(), truth.end(), Close)) << seed;
  }
}

TEST(WriteCfn, ChangesOnlyTheNamesThatTheFormatForbids) {
  const Model model =
      ReadText(R"({{m <9}{"a b" {"5-12" "<5" été} a_b 2}{{{0 1}{1 2 3 4 5 6}}}})", "m.cfn")
          .value()
          .value;
  EXPECT_THAT(WriteModel(model, "m.cfn").value().warnings,
              ElementsAre(HasSubstr("changed: 2, such as \"a b\" to \"a_b_0\"")));
  const Model copy = Rewritten(model, "m.cfn");
  EXPECT_THAT(copy.variable_names, ElementsAre("a_b_0", "a_b"));
  EXPECT_THAT(copy.state_names,
              ElementsAre(ElementsAre("_5-12", "<5", "été"), ElementsAre("0", "1")));
  EXPECT_THAT(WriteModel(model, "m.uai").value().warnings, Contains(HasSubstr("UAI has no names")));
}

TEST(AppendDecimalOfLog, GivesTheSameLogInFewDigits) {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const double log_value = std::log(std::ldexp(random.Uniform(), i % 41 - 20));
    std::string text;
    AppendDecimalOfLog(log_value, text);
    ASSERT_EQ(LogOfDecimal(text), log_value) << text;
  }
  for (const std::string typed : {"0.1", "0", "0.33333333333333", "1e-05"}) {
    std::string text;
    AppendDecimalOfLog(LogOfDecimal(typed), text);
    EXPECT_EQ(text, typed);
  }
}

TEST(WriteModel, NamesWhatUaiLgAndTheCostFormatsCannotHold) {
  const auto convert = [](const char* cfn, const char* file_name) {
    return WriteModel(ReadText(cfn, "m.cfn").value().value, file_name);
  };
  constexpr char kBound[] = "{{m <5}{2 2}{{{0}{0 3}} {{1}{0 2}}}}";
  EXPECT_THAT(convert(kBound, "m.uai"), IsRefusedWith("UAI cannot hold the cost bound of 5"));
  EXPECT_THAT(convert(kBound, "m.lg"), IsRefusedWith("LG cannot hold the cost bound of 5"));
  constexpr char kWide[] = "{{m <999}{a 2}{{{a}{0 800}}}}";
  EXPECT_THAT(convert(kWide, "m.uai"), IsRefusedWith("exp(-800) of the table over \"a\""));
  EXPECT_TRUE(convert(kWide, "m.lg").ok());
  EXPECT_THAT(convert("{{m >5}{}{}}", "m.wcsp"), IsRefusedWith("maximised"));
  EXPECT_THAT(convert("{{m <5.0}{}{}}", "m.wcsp"), IsRefusedWith("decimals"));
  EXPECT_THAT(convert("{{m <5}{1}{{{0}{-1}}}}", "m.wcsp"), IsRefusedWith("negative costs"));

  Model model{TinyModel({2}, {})};
  EXPECT_THAT(WriteModel(model, "m.wcsp"), IsRefusedWith("WCSP cannot hold probabilities"));
  model.decisions = {{0}};
  for (const char* file_name : {"m.uai", "m.lg", "m.wcsp", "m.cfn"}) {
    EXPECT_THAT(WriteModel(model, file_name), IsRefusedWith("influence diagram"));
  }
}

}  // namespace
}  // namespace bracket::test
