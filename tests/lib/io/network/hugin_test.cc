#include "tests/lib/io/network/sample_file.h"

namespace bracket::test {
namespace {

using testing::ElementsAre;

constexpr SampleFile kNet = {"n.net",
                             R"net(net { HR_Desc = "100% \"node\"; }"; node_size = (80 40); }
node Rain { label = "Is it raining?"; states = ("no" "a \"lot\""); }
decision Take { states = ("leave" "take"); }
discrete node Wet { states = ("" ""); subtype = interval; state_values = (0 1 inf); }
utility Comfort { }
potential (Rain |) { data = (0.7 0.3); experience = (12); }
potential (Take | Rain) { }
potential (Wet | Rain Take) { data
  = (((1 0) (0.9 0.1))  % Rain=no
     ((0.2 0.8) (0.6 0.4))); }
potential (Comfort | Wet) { data = (5 -2.5); }
)net"};

TEST(HuginNet, ReadsAnInfluenceDiagram) {
  for (const Model& model : {kNet.ModelOf(), kNet.ModelOf({{"net {", "class Walk { inputs = ();"},
                                                           {"(80 40); }", "(80 40);"},
                                                           {"-2.5); }", "-2.5); } }"}})}) {
    EXPECT_THAT(model.variable_names, ElementsAre("Rain", "Take", "Wet"));
    EXPECT_THAT(model.state_names[0], ElementsAre("no", "a \"lot\""));
    EXPECT_THAT(model.state_names[2], ElementsAre("0 - 1", "1 - inf"));
    EXPECT_THAT(model.factors.at(1).scope, ElementsAre(0, 1, 2));
    EXPECT_THAT(Plain(model.factors[1]), ElementsAre(1, 0, 0.9, 0.1, 0.2, 0.8, 0.6, 0.4));
    EXPECT_THAT(model.decisions.at(0).informed_by, ElementsAre(0));
    EXPECT_THAT(model.utilities.at(0).values, ElementsAre(5, -2.5));
  }
}

TEST(HuginNet, RefusesByNameAndLine) {
  const auto refuses = [](const char* from, const char* to, const char* message) {
    EXPECT_THAT(kNet.Read({{from, to}}), IsRefusedWith(message));
  };
  refuses("discrete node", "continuous node",
          "n.net:4: continuous \"Wet\": continuous nodes are not");
  refuses("utility Comfort", "function Comfort",
          ":5: function \"Comfort\": function nodes are not");
  refuses("utility Comfort", "instance A : B ()", "object-oriented networks are not supported");
  refuses("experience = (12)", "model_data = (Binomial (1, 0.3))",
          ":6: definition of \"Rain\": model_data");
  refuses("(Wet | Rain Take)", "(Wet Rain | Take)", "a joint potential");
  refuses(" (0.6 0.4)", "", ":8: definition of \"Wet\": the table has 6 entries, and needs 8");
  refuses("data = (0.7 0.3);", "", "the table has 0 entries");
  refuses("0.4)))", "0.4))", ":10: definition of \"Wet\": expected a value or \")\"");
  refuses("Take | Rain", "Take | Wet", "its own ancestor");
  refuses("Take | Rain", "Take | Comfort", "is a utility");
  EXPECT_THAT(kNet.Read({{"(12)", std::string(2000, '(')}}), IsTooLargeWith("limit of 1024"));
}

}  // namespace
}  // namespace bracket::test
