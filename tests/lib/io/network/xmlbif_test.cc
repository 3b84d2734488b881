#include "tests/lib/io/network/sample_file.h"

namespace bracket::test {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr SampleFile kXmlBif = {"n.xml", R"(<BIF VERSION="0.3"><NETWORK>
<VARIABLE><NAME>C</NAME><OUTCOME>1</OUTCOME><OUTCOME> 0 </OUTCOME></VARIABLE>
<variable type="nature"><name>A</name><outcome>&lt;5</outcome><outcome>x</outcome></variable>
<DEFINITION><FOR>C</FOR><GIVEN>A</GIVEN><TABLE>0.1 0.9<!-- row -->0.3 0.7</TABLE></DEFINITION>
<DEFINITION><FOR>A</FOR><!- as aGrUM wrote it-><TABLE>0.5 0.5</TABLE></DEFINITION>
</NETWORK></BIF>)"};

TEST(XmlBif, ReadsANetworkWithItsNames) {
  const Model model = kXmlBif.Read().value().value;
  EXPECT_THAT(model.factors[0].scope, ElementsAre(1, 0));
  EXPECT_THAT(Plain(model.factors[0]), ElementsAre(0.1, 0.9, 0.3, 0.7));
  EXPECT_EQ(model.variables_by_name.at("A"), 1);
  EXPECT_EQ(model.StateName(1, 0), "<5");
  EXPECT_EQ(model.StateName(0, 0), "1");
}

TEST(XmlBif, VersionTwoHasTheChildSlowest) {
  const auto old = kXmlBif.Read({{"\"0.3\"", "\"0.2\""},
                                 {"OUTCOME", "VALUE"},
                                 {"DEFINITION", "PROBABILITY"},
                                 {"0.9<!-- row -->0.3", "0.3 0.9"}});
  EXPECT_THAT(Plain(old.value().value.factors[0]), ElementsAre(0.1, 0.9, 0.3, 0.7));
}

TEST(XmlBif, ReadsDecisionsAndUtilities) {
  const Model model = kXmlBif
                          .Read({{"nature", "decision"},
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
  EXPECT_THAT(kXmlBif.Read({{"</NETWORK>", ""}}), IsRefusedWith("n.xml:6: XML"));
  EXPECT_THAT(kXmlBif.Read({{"<name>A", "<name>C"}}),
              IsRefusedWith(":3: variable \"C\": it is declared twice"));
  EXPECT_THAT(kXmlBif.Read({{" 0 ", "1"}}), IsRefusedWith("state \"1\" is repeated"));
  EXPECT_THAT(kXmlBif.Read({{"nature", "continuous"}}), IsRefusedWith("TYPE \"continuous\""));
  EXPECT_THAT(kXmlBif.Read({{"<GIVEN>A", "<GIVEN>B"}}),
              IsRefusedWith(":4: definition of \"C\": parent \"B\""));
  EXPECT_THAT(kXmlBif.Read({{"0.5 0.5", "0.5"}}),
              IsRefusedWith(":5: definition of \"A\": the table has 1 entry, and needs 2"));
  EXPECT_THAT(kXmlBif.Read({{"0.5 0.5", "0,5 0,5"}}), IsRefusedWith("the decimal mark is a point"));
  EXPECT_THAT(kXmlBif.Read({{"0.5 0.5", "-1 2"}}), IsRefusedWith("found \"-1\""));
  EXPECT_THAT(kXmlBif.Read({{"<FOR>A", "<FOR>C"}}), IsRefusedWith("it is the second one"));
  EXPECT_THAT(
      kXmlBif.Read({{"<FOR>A</FOR>", "<FOR>A</FOR><GIVEN>C</GIVEN>"}, {"0.5 0.5", "1 0 0 1"}}),
      IsRefusedWith("its own ancestor"));
  EXPECT_THAT(kXmlBif.Read({{"nature", "decision"}, {"0.7", "0.2"}}),
              IsRefusedWith("the row (\"x\") sums to 0.5"));
  EXPECT_THAT(kXmlBif.Read({{"0.7", "0.2"}}).value().warnings,
              ElementsAre(HasSubstr("the row (\"x\") sums to 0.5")));
}

TEST(XmlBif, RefusesByNameWhatVersionTwoAdds) {
  EXPECT_THAT(kXmlBif.Read({{"<NAME>C", "<TYPE>continuous</TYPE><NAME>C"}}),
              IsRefusedWith(":2: variable \"C\": TYPE \"continuous\" is not supported"));
  EXPECT_THAT(kXmlBif.Read({{"<GIVEN>", "<DEFAULT>1 0</DEFAULT><GIVEN>"}}),
              IsRefusedWith("<DEFAULT> is not supported"));
}

TEST(XmlBif, DecodesLatinOneAndUtf16AndStillCountsLines) {
  const std::string accents(60, '\xE9');
  const std::string heading =
      "<?xml version='1.0' encoding='ISO-8859-1'?><!--" + accents + "--><BIF ";
  EXPECT_EQ(kXmlBif.ModelOf({{"<BIF ", heading}, {">x<", ">\xE9<"}}).state_names[1][1], "é");
  EXPECT_THAT(kXmlBif.Read({{">x<", ">\xE9<"}}),
              IsRefusedWith(":3: variable \"A\": state \"\\xe9\" is not UTF-8"));
  EXPECT_THAT(kXmlBif.Read({{"<BIF ", heading}, {"0.7", "\r\n\r\nz"}}), IsRefusedWith("n.xml:6:"));
  std::string wide = "\xFF\xFE";
  for (const char c :
       absl::StrReplaceAll(kXmlBif.text, {{"0.7", "z"}, {"<!- as aGrUM wrote it->", ""}}))
    wide += {c, '\0'};
  EXPECT_THAT(ReadModel(wide, "n.xml"), IsRefusedWith("n.xml:4: definition of \"C\""));
}

TEST(XmlBif, LimitsNestingAndTheTree) {
  std::string deep;
  for (int i = 0; i < 2000; ++i) deep.insert(0, "<a>").append("</a>");
  EXPECT_THAT(ReadModel(deep, "n.xml"), IsTooLargeWith("nest deeper than the limit of 1024"));
  EXPECT_THAT(ReadModel(deep, "n.xml", {.max_bytes = 100'000}), IsTooLargeWith("100000 bytes"));
}

}  // namespace
}  // namespace bracket::test
