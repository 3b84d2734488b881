#include "lib/io/uai.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "lib/runtime/random.h"
#include "tests/lib/support/random_model.h"
#include "tests/lib/support/status.h"
#include "tests/lib/support/tiny_model.h"

namespace bracket {
namespace {

using test::IsRefusedWith;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr char kModel[] =
    "BAYES\n3\n2 3 1\n3\n1 0\n2 1 0\n0\n\n2\n0.25 0.5\n6\n1 2 0 4e0 5 6\n1\n7\n";

// From a block of the exact size, so that AddressSanitizer sees a read past the end.
absl::StatusOr<Parsed<Model>> Read(const std::string& text) {
  const std::vector<char> bytes(text.begin(), text.end());
  return ReadUai({bytes.data(), bytes.size()}, "m.uai");
}

std::string Edited(const std::string& from, const std::string& to) {
  return absl::StrReplaceAll(kModel, {{from, to}});
}

void ExpectReadsAs(const std::string& text, const FactorGraph& expected) {
  const auto parsed = Read(text);
  ASSERT_TRUE(parsed.ok()) << parsed.status();
  EXPECT_THAT(parsed->warnings, ElementsAre());
  EXPECT_EQ(parsed->value.domains, expected.domains);
  ASSERT_EQ(parsed->value.factors.size(), expected.factors.size());
  for (size_t f = 0; f < expected.factors.size(); ++f) {
    const Factor& factor = parsed->value.factors[f];
    EXPECT_EQ(factor.scope, expected.factors[f].scope);
    ASSERT_EQ(factor.log_values.size(), expected.factors[f].log_values.size());
    for (size_t i = 0; i < factor.log_values.size(); ++i) {
      const double truth = expected.factors[f].log_values[i];
      if (factor.log_values[i] == truth) continue;
      ASSERT_TRUE(std::isfinite(truth)) << "entry " << i << " of factor " << f;
      ASSERT_NEAR(factor.log_values[i], truth, 1e-15 * std::max(1.0, std::abs(truth)));
    }
  }
}

TEST(ReadUai, KeepsScopesAndValuesAsWrittenHoweverTheFileWasSaved) {
  const FactorGraph expected =
      test::TinyModel({2, 3, 1}, {{{0}, {0.25, 0.5}}, {{1, 0}, {1, 2, 0, 4, 5, 6}}, {{}, {7}}});
  for (const std::string& text :
       {std::string(kModel), absl::StrCat("\xEF\xBB\xBF", kModel), Edited("\n", "\r\n"),
        Edited("\n", "\r"), Edited("\n", " "), Edited(" ", "\t "), Edited(" ", " +"),
        Edited("\n", " # 1 name\n"), Edited("\n", "#\r"), Edited("\n", " /* 1 */ "),
        Edited("7\n", "7"), Edited("BAYES", "markov"), Edited(" 0 4", " -0.0 4"),
        Edited("0.25", ".250000000000000000000000E+00")}) {
    SCOPED_TRACE(text);
    ExpectReadsAs(text, expected);
  }
}

TEST(ReadUai, KeepsValuesBeyondTheRangeOfADouble) {
  constexpr double kTen = std::numbers::ln10;
  ExpectReadsAs(absl::StrCat("MARKOV 1 7 1 1 0 7 1e-400 1E+400 2.5e-323 0e999 0.",
                             std::string(399, '0'), "1 3", std::string(400, '0'), " 0.01e-999998"),
                {{7},
                 {{{0},
                   {-400 * kTen, 400 * kTen, std::log(2.5) - 323 * kTen, kLogZero, -400 * kTen,
                    std::log(3) + 400 * kTen, -1e6 * kTen}}}});
}

// Stretches of runs, of a few spellings and of all-new ones take the reader through all its paths.
TEST(ReadUai, AgreesWithStrtodOnLongTables) {
  constexpr int kEntries = 30000;
  constexpr const char* kBlanks[] = {" ", " ", " ", " ", "\n", "\r\n", "  ", "\t", " # 1\n"};
  constexpr const char* kCommon[] = {
      "0",   "0.0",      "1",         "10",        "1.0",    "0.1234567890123", "0.12345678901234",
      "+.5", "0.123456", "0.1234567", "0.1234568", "1e-999", "0.12345678901235"};
  Random random(1);
  FactorGraph expected{{kEntries}, {{{0}, {}}}};
  std::string text = absl::StrCat("MARKOV 1 ", kEntries, " 1 1 0 ", kEntries);
  std::string token = "1";
  for (int i = 0; i < kEntries; ++i) {
    const int stretch = i / 5000 % 3;
    if (stretch == 1 && random.Below(8) > 0) {
      token = absl::StrFormat("%.*g", 1 + random.Below(18), std::exp(40 * random.Uniform() - 20));
    } else if (stretch > 0 || random.Below(5) == 0) {
      token = kCommon[random.Below(std::size(kCommon))];
    }
    absl::StrAppend(&text, kBlanks[random.Below(std::size(kBlanks))], token);
    expected.factors[0].log_values.push_back(token == "1e-999" ? -999 * std::numbers::ln10
                                                               : std::log(std::stod(token)));
  }
  ExpectReadsAs(text, expected);

  for (const size_t sixths : {1, 2, 3, 4, 5}) {
    for (const char* bad : {"-1", "nan", "inf", "1x"}) {
      std::string broken = text;
      broken.insert(broken.find('\t', text.size() * sixths / 6), absl::StrCat(" ", bad));
      EXPECT_THAT(Read(broken), IsRefusedWith(absl::StrCat("\"", bad, "\"")));
    }
  }
}

TEST(ReadUai, WarnsOfWhatFollowsTheLastTable) {
  EXPECT_THAT(Read(absl::StrCat(kModel, "2 1 1")).value().warnings,
              ElementsAre(HasSubstr("m.uai:15: after the last table: ignored")));
}

TEST(ReadUai, NamesThePlaceAndTheCauseOfAFault) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "m.uai:1: model type: the file is empty"},
      {std::string("\xFF\xFEM\0A\0", 6), "UTF-16"},
      {Edited("BAYES", "CSP"), "m.uai:1: model type: expected MARKOV or BAYES, found \"CSP\""},
      {Edited("2 3 1", "2 0 1"), "m.uai:3: domain size of variable 1: expected a whole number"},
      {Edited("2 3 1", "2 18446744073709551619 1"), "m.uai:3: domain size of variable 1"},
      {Edited("2 3 1", "2 3.5 1"), "found \"3.5\""},
      {Edited("2 3 1", "2 3 2000000000"),
       "m.uai:3: domain size of variable 2: the variables in no"},
      {Edited("2 1 0", "2 1 3"),
       "m.uai:6: variable in the scope of factor 1: expected a whole number from 0 to 2"},
      {Edited("2 1 0", "2 -1 0"), "found \"-1\""},
      {Edited("2 1 0", "2 1 1"), "m.uai:6: scope of factor 1: variable 1 is repeated"},
      {Edited("2 1 0", "1001 1 0"), "m.uai:6: arity of factor 1"},
      {Edited("\n6\n", "\n5\n"), "m.uai:11: table size of factor 1: expected 6"},
      {Edited("0.5", "-0.5"), "m.uai:10: entry 1 of factor 0: \"-0.5\" is negative"},
      {Edited("0.5", "-1e-400"), "is negative"},
      {Edited("0.5", "NaN"), "m.uai:10: entry 1 of factor 0: expected a finite"},
      {Edited("0.5", "inf"), "expected a finite"},
      {Edited("0.5", "1e"), "expected a finite"},
      {Edited("0.5", "0,5"), "the decimal mark is a point"},
      {Edited("0.5", "1e-99999999999999999999"), "a decimal exponent within"},
      {Edited("0.5", "/* 0.5"), "found \"/*\""},
      {Edited(" 5 6\n1\n7", ""), "m.uai:12: entry 4 of factor 1: the file ends here"},
      {"MARKOV 2000000000 2", "cannot hold 2000000000 variables"},
      {"MARKOV 1 2 2000000000 1 0", "cannot hold 2000000000 factors"},
      {"MARKOV 2 65536 65536 1 2 0 1 4294967296 1", "scope of factor 0: the remaining"},
      {"MARKOV 4 65536 65536 65536 65536 1 4 0 1 2 3 0", "1.84467e+19 table entries"},
      {"MARKOV 0 1 1 0", "the model has none"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(Read(text), IsRefusedWith(message)) << text;
}

TEST(ReadUai, RefusesEveryTruncation) {
  const std::string text = kModel;
  for (size_t size = 0; size + 1 < text.size(); ++size) {
    EXPECT_THAT(Read(text.substr(0, size)), IsRefusedWith("m.uai:")) << size;
  }
}

TEST(WriteUai, KeepsEveryValue) {
  for (int seed = 0; seed < 64; ++seed) {
    SCOPED_TRACE(seed);
    FactorGraph graph = test::RandomModel(seed);
    const std::string text = WriteUai(graph);
    if (graph.log_constant != 0) graph.factors.push_back({{}, {graph.log_constant}});
    ExpectReadsAs(text, graph);
  }
}

TEST(WriteUai, KeepsTypedValuesShort) {
  EXPECT_EQ(WriteUai(test::TinyModel({2, 2}, {{{1, 0}, {0.1, 0.9, 0, 1e-30}}})),
            "MARKOV\n2\n2 2\n1\n2 1 0\n\n4\n0.1 0.9\n0 1e-30\n");
}

}  // namespace
}  // namespace bracket
