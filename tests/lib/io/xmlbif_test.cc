#include <gmock/gmock.h>

#include <cmath>

#include "absl/strings/str_replace.h"
#include "lib/io/formats.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/shared_files.h"
#include "tests/lib/support/status.h"

namespace bracket::test {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kNetwork = R"(<BIF VERSION="0.3"><NETWORK>
<VARIABLE><NAME>C</NAME><OUTCOME>1</OUTCOME><OUTCOME> 0 </OUTCOME></VARIABLE>
<variable type="nature"><name>A</name><outcome>&lt;5</outcome><outcome>x</outcome></variable>
<DEFINITION><FOR>C</FOR><GIVEN>A</GIVEN><TABLE>0.1 0.9<!-- row -->0.3 0.7</TABLE></DEFINITION>
<DEFINITION><FOR>A</FOR><!- as aGrUM wrote it-><TABLE>0.5 0.5</TABLE></DEFINITION>
</NETWORK></BIF>)";

using Edits = std::initializer_list<std::pair<absl::string_view, absl::string_view>>;

absl::StatusOr<Parsed<Model>> EditedXml(Edits edits) {
  return ReadModel(absl::StrReplaceAll(kNetwork, edits), "n.xml");
}

std::vector<double> Plain(std::vector<double> logs) {
  for (double& value : logs) value = std::round(1000 * std::exp(value)) / 1000;
  return logs;
}

TEST(XmlBif, ReadsANetworkWithItsNames) {
  const Model model = EditedXml({}).value().value;
  EXPECT_THAT(model.factors[0].scope, ElementsAre(1, 0));
  EXPECT_THAT(Plain(model.factors[0].log_values), ElementsAre(0.1, 0.9, 0.3, 0.7));
  EXPECT_EQ(model.FindVariable("A"), 1);
  EXPECT_EQ(model.FindVariable("1"), 1);
  EXPECT_EQ(model.FindState(1, "<5"), 0);
  EXPECT_EQ(model.FindState(0, "1"), 0) << "a name wins over an index";
}

TEST(XmlBif, VersionTwoHasTheChildSlowest) {
  const auto old = EditedXml({{"\"0.3\"", "\"0.2\""},
                              {"OUTCOME", "VALUE"},
                              {"DEFINITION", "PROBABILITY"},
                              {"0.9<!-- row -->0.3", "0.3 0.9"}});
  EXPECT_THAT(Plain(old.value().value.factors[0].log_values), ElementsAre(0.1, 0.9, 0.3, 0.7));
}

TEST(XmlBif, ReadsDecisionsAndUtilities) {
  const Model model = EditedXml({{"nature", "decision"},
                                 {"<VARIABLE>", "<VARIABLE TYPE='utility'>"},
                                 {"0.1 0.9<!-- row -->0.3 0.7", "-2 +1e3"}})
                          .value()
                          .value;
  ASSERT_EQ(model.decisions.size(), 1);
  ASSERT_EQ(model.utilities.size(), 1);
  EXPECT_THAT(model.variable_names, ElementsAre("A"));
  EXPECT_THAT(model.utilities[0].scope, ElementsAre(0));
  EXPECT_THAT(model.utilities[0].values, ElementsAre(DoubleEq(-2), DoubleEq(1000)));
}

TEST(XmlBif, NamesTheLineAndTheCause) {
  EXPECT_THAT(EditedXml({{"</NETWORK>", ""}}), IsRefusedWith("n.xml:6: XML"));
  EXPECT_THAT(EditedXml({{"<name>A", "<name>C"}}),
              IsRefusedWith(":3: variable \"C\": it is declared twice"));
  EXPECT_THAT(EditedXml({{" 0 ", "1"}}), IsRefusedWith("state \"1\" is repeated"));
  EXPECT_THAT(EditedXml({{"nature", "continuous"}}), IsRefusedWith("TYPE \"continuous\""));
  EXPECT_THAT(EditedXml({{"<GIVEN>A", "<GIVEN>B"}}),
              IsRefusedWith(":4: definition of \"C\": parent \"B\""));
  EXPECT_THAT(EditedXml({{"0.5 0.5", "0.5"}}),
              IsRefusedWith(":5: definition of \"A\": the table has 1 entry, and needs 2"));
  EXPECT_THAT(EditedXml({{"0.5 0.5", "0,5 0,5"}}), IsRefusedWith("the decimal mark is a point"));
  EXPECT_THAT(EditedXml({{"0.5 0.5", "-1 2"}}), IsRefusedWith("found \"-1\""));
  EXPECT_THAT(EditedXml({{"<FOR>A", "<FOR>C"}}), IsRefusedWith("it is the second one"));
  EXPECT_THAT(EditedXml({{"<FOR>A</FOR>", "<FOR>A</FOR><GIVEN>C</GIVEN>"}, {"0.5 0.5", "1 0 0 1"}}),
              IsRefusedWith("its own ancestor"));
  EXPECT_THAT(EditedXml({{"nature", "decision"}, {"0.7", "0.2"}}),
              IsRefusedWith("the row (\"x\") sums to 0.5"));
  EXPECT_THAT(EditedXml({{"0.7", "0.2"}}).value().warnings,
              ElementsAre(HasSubstr("the row (\"x\") sums to 0.5")));
}

TEST(XmlBif, ReadsWhatOtherProgramsWrite) {
  const auto folder = SharedPath("files/xmlbif");
  if (!folder) GTEST_SKIP() << "../shared is absent";
  for (const char* name : {"/dog-javabayes.xml", "/alarm-agrum.bifxml", "/alarm-samiam.xml",
                           "/asia-samiam.xml", "/edex-agrum-badcomments.bifxml"}) {
    const auto model = ReadModelFile(*folder + name);
    ASSERT_TRUE(model.ok()) << model.status();
    EXPECT_THAT(model->warnings, testing::IsEmpty());
  }
  const Model burglary = ReadModelFile(*folder + "/burglary-handwritten.xml").value().value;
  EXPECT_NEAR(Enumerate(burglary, {{3, 0}, {4, 0}}).marginals[0][0], 0.284, 1e-3);
}

}  // namespace
}  // namespace bracket::test
