#include "tests/lib/io/network/sample_file.h"

namespace bracket::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr SampleFile kOddNames = {"n.xml", R"(<BIF VERSION="0.3"><NETWORK>
<VARIABLE><NAME>pré, (wet)</NAME><OUTCOME>&lt;5</OUTCOME><OUTCOME>a//b</OUTCOME></VARIABLE>
<VARIABLE><NAME>table</NAME><OUTCOME>;</OUTCOME><OUTCOME>/*</OUTCOME><OUTCOME>x y</OUTCOME></VARIABLE>
<DEFINITION><FOR>pré, (wet)</FOR><GIVEN>table</GIVEN>
  <TABLE>0.3 0.7 1 1e-300 0.12345678901234568 0.8765432</TABLE></DEFINITION>
<DEFINITION><FOR>table</FOR><TABLE>0.1 0.9 0</TABLE></DEFINITION>
</NETWORK></BIF>)"};

Model RoundTrip(const Model& model, const char* file_name) {
  return ReadModel(WriteModel(model, file_name).value().value, file_name).value().value;
}

Model FromUai(const char* text) { return ReadModel(text, "m.uai").value().value; }

TEST(NetworkWriters, KeepEveryNameAndValue) {
  const Model model = kOddNames.ModelOf();
  for (const char* name : {"o.bif", "o.BIF.gz", "o.xmlbif", "o.bifxml.xz"}) {
    const Model back = RoundTrip(model, name);
    EXPECT_EQ(back.variable_names, model.variable_names) << name;
    EXPECT_EQ(back.state_names, model.state_names) << name;
    for (int i = 0; i < 2; ++i) {
      EXPECT_EQ(back.factors.at(i).scope, model.factors[i].scope) << name;
      EXPECT_EQ(back.factors[i].log_values, model.factors[i].log_values) << name;
    }
  }
  const Parsed<std::string> bif = WriteModel(model, "o.bif").value();
  EXPECT_THAT(bif.value, HasSubstr(" 0.3, 0.7;"));
  EXPECT_THAT(bif.warnings, ElementsAre(HasSubstr("XMLBIF is safer")));
}

TEST(NetworkWriters, XmlBifKeepsADiagram) {
  const Model model = ReadModelFile(BRACKET_SOURCE_DIR "/examples/harvest.xml").value().value;
  const Model back = RoundTrip(model, "o.xml");
  EXPECT_EQ(back.decisions.at(0).variable, model.decisions[0].variable);
  EXPECT_EQ(back.decisions[0].informed_by, model.decisions[0].informed_by);
  EXPECT_EQ(back.utilities.at(1).name, model.utilities[1].name);
  EXPECT_EQ(back.utilities[1].scope, model.utilities[1].scope);
  EXPECT_EQ(back.utilities[1].values, model.utilities[1].values);
  EXPECT_EQ(back.factors.back().log_values, model.factors.back().log_values);
  EXPECT_THAT(WriteModel(model, "o.bif"),
              IsRefusedWith("o.bif: BIF cannot hold an influence diagram"));
}

TEST(NetworkWriters, FindTheChildAnywhereInAScope) {
  const Model back = RoundTrip(FromUai("MARKOV 3 2 2 2  4 3 0 1 2  1 0  1 2  0"
                                       " 8 0.1 0.2 0.9 0.8 0.3 0.4 0.7 0.6  2 1 0  2 0.5 0.5  1 1"),
                               "o.bif");
  EXPECT_THAT(back.variable_names, ElementsAre("v0", "v1", "v2"));
  EXPECT_THAT(back.factors.at(0).scope, ElementsAre(0, 2, 1));
  EXPECT_THAT(Plain(back.factors[0]), ElementsAre(0.1, 0.9, 0.2, 0.8, 0.3, 0.7, 0.4, 0.6));
}

TEST(NetworkWriters, RefuseWhatTheyCannotHold) {
  const auto refuses = [](const char* uai, const char* message) {
    for (const char* name : {"o.bif", "o.xml"})
      EXPECT_THAT(WriteModel(FromUai(uai), name), IsRefusedWith(message));
  };
  refuses("MARKOV 1 2 1 1 0 2 1 3", "Markov network: for variable 0, the table sums to 4");
  refuses("MARKOV 2 2 2 1 2 0 1 4 .5 .5 .5 .5", "has no table of its own");
  refuses("MARKOV 1 2 2 1 0 1 0 2 .5 .5 2 .5 .5", "a table that is no variable's own");
  refuses("MARKOV 1 2 2 1 0 0 2 .5 .5 1 2", "a constant factor");
  Model model = kOddNames.ModelOf({{"x y", "5\""}});
  EXPECT_THAT(WriteModel(model, "o.bif"), IsRefusedWith("cannot spell the name \"5\\\"\""));
  model.state_names[0][0] = " a";
  EXPECT_THAT(WriteModel(model, "o.xml"), IsRefusedWith("the blanks around the name"));
  EXPECT_THAT(WriteModel(model, "o.net"), IsRefusedWith("no model format that can be written"));
}

TEST(NetworkWriters, ExpandNoisyNodesThatFit) {
  const auto noisy_or = [](int parents) {
    Model model;
    model.domains.assign(parents + 1, 2);
    NoisyMax node = {.child = parents, .leak = {0.5, 0.5}};
    for (int parent = 0; parent < parents; ++parent) {
      model.factors.push_back({{parent}, {0, kLogZero}});
      node.parents.push_back(parent);
      node.causes.push_back({1, 0, 0.2, 0.8});
    }
    model.noisy_nodes.push_back(node);
    return model;
  };
  EXPECT_THAT(Plain(RoundTrip(noisy_or(1), "o.bif").factors.at(1)),
              ElementsAre(0.5, 0.5, 0.1, 0.9));
  EXPECT_THAT(WriteModel(noisy_or(40), "o.bif"), IsRefusedWith("noisy node 40, with 40 parents"));
}

}  // namespace
}  // namespace bracket::test
