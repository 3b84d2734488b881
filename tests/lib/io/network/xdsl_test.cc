#include "tests/lib/io/network/sample_file.h"

namespace bracket::test {
namespace {

using testing::ElementsAre;

constexpr SampleFile kXdsl = {"n.xdsl", R"(<smile version="1.0" id="n"><nodes>
<decision id="D"><state id="x"/><state id="y"/><state id="z"/></decision>
<noisymax id="N"><state id="on"/><state id="off"/><parents>D</parents>
  <strengths>2 0 1</strengths><parameters>0.8 0.2 0.4 0.6 0 1 0.5 0.5</parameters></noisymax>
<deterministic id="E"><state id="p"/><state id="q"/><parents>N</parents>
  <resultingstates>q p</resultingstates></deterministic>
<cpt id="C"><state id="s"/><state id="t"/><parents>N E</parents>
  <probabilities>0.1 0.9 0.2 0.8 0.3 0.7 0.4 0.6</probabilities></cpt>
<utility id="U"><parents>C</parents><utilities>1 -2</utilities></utility>
<utility id="V"><utilities>7</utilities></utility>
<utility id="Free"><utilities>9</utilities></utility>
<mau id="M"><parents>U V</parents><weights>2 3</weights></mau>
<mau id="Total"><parents>M U</parents><weights>10 1</weights></mau>
</nodes><extensions><genie app="GeNIe 3"><node id="D"><name>Shown</name></node></genie></extensions>
</smile>)"};

TEST(Xdsl, ReadsEveryKindOfNode) {
  const Model model = kXdsl.ModelOf();
  EXPECT_THAT(model.variable_names, ElementsAre("D", "N", "E", "C"));
  EXPECT_EQ(model.decisions.size(), 1);
  EXPECT_THAT(Plain(Expand(model.noisy_nodes.at(0), model.domains)),
              ElementsAre(0.7, 0.3, 0.5, 0.5, 0.9, 0.1));
  EXPECT_THAT(Plain(model.factors.at(0)), ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(model.factors.at(1).scope, ElementsAre(1, 2, 3));
  EXPECT_THAT(model.utilities.at(0).values, ElementsAre(21, -42));
  EXPECT_THAT(model.utilities.at(1).values, ElementsAre(210));
  EXPECT_THAT(model.utilities.at(2).values, ElementsAre(9));
}

TEST(Xdsl, AgrumWritesTheFirstParentFastest) {
  const Parsed<Model> parsed = kXdsl.Read({{"GeNIe 3", "aGrUM 2.3.2"}}).value();
  EXPECT_THAT(parsed.value.factors.at(1).scope, ElementsAre(2, 1, 3));
  EXPECT_THAT(parsed.warnings, ElementsAre(testing::HasSubstr(":14: XDSL: aGrUM wrote")));
}

TEST(Xdsl, RefusesByNameAndLine) {
  const auto refuses = [](const char* from, const char* to, const char* message) {
    EXPECT_THAT(kXdsl.Read({{from, to}}), IsRefusedWith(message));
  };
  refuses("noisymax", "noisyadder", R"(n.xdsl:3: node "N": "noisyadder" nodes are not supported)");
  refuses("deterministic", "equation", "\"equation\" nodes are not supported");
  refuses("id=\"C\"", R"(id="C" dynamic="plate")", "dynamic networks are not supported");
  refuses("<weights>2 3</weights>", "<expression>U*V</expression>",
          ":12: node \"M\": a mau expression");
  refuses("U V<", "U D<", "parent \"D\" is not an earlier utility");
  refuses(">2 3<", ">2<", "<weights> has 1 entry, and needs 2");
  refuses(">2 3<", ">1e100 3<", "not within +-1e100");
  refuses("id=\"Total\"", "id=\"C\"", "declared twice");
  refuses("2 0 1", "2 0 0", "must list each state index of \"D\" once");
  refuses(" 0.5 0.5", "", "<parameters> has 6 entries, and needs 8");
  refuses("q p", "q r", R"(:6: definition of "E": "r" is not a state of "E")");
  refuses("q p", "q", "<resultingstates> has 1 entry");
  EXPECT_THAT(ReadModel(kXdsl.text, "n.xml"), IsRefusedWith("name the file .xdsl"));
}

}  // namespace
}  // namespace bracket::test
