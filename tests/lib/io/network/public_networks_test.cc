#include <filesystem>
#include <random>

#include "tests/lib/io/network/sample_file.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/shared_files.h"

namespace bracket::test {
namespace {

class PublicNetworks : public testing::Test {
 protected:
  void SetUp() override {
    const std::optional<std::string> folder = SharedPath("files");
    if (!folder) GTEST_SKIP() << "../shared is absent";
    folder_ = *folder;
  }

  Model Load(const std::string& name) const { return ReadModelFile(folder_ / name).value().value; }

  std::filesystem::path folder_;
};

// For each variable, its table with the child last.
std::vector<Factor> TablesByChild(const Model& model) {
  std::vector<Factor> tables(model.variable_count());
  for (const Factor& table : model.factors) tables[table.scope.back()] = table;
  for (const NoisyMax& node : model.noisy_nodes) tables[node.child] = Expand(node, model.domains);
  return tables;
}

// Compares every table at random assignments, matching variables and states by name.
void ExpectSameNetwork(const Model& one, const Model& other, double tolerance) {
  ASSERT_EQ(one.variable_count(), other.variable_count());
  const std::vector<Factor> tables = TablesByChild(one);
  const std::vector<Factor> other_tables = TablesByChild(other);
  const auto entry = [](const Model& model, const Factor& table, const Assignment& states) {
    return std::exp(table.log_values[TableIndex(table.scope, model.domains, states)]);
  };
  std::mt19937 random(1);
  Assignment states(one.variable_count());
  Assignment other_states = states;
  Scope twins = states;
  for (int trial = 0; trial < 500; ++trial) {
    for (int i = 0; i < one.variable_count(); ++i) {
      states[i] = static_cast<int>(random() % one.domains[i]);
      twins[i] = other.variables_by_name.at(one.VariableName(i));
      const std::vector<std::string>& names = other.state_names[twins[i]];
      const auto twin = std::find(names.begin(), names.end(), one.StateName(i, states[i]));
      ASSERT_NE(twin, names.end());
      other_states[twins[i]] = static_cast<int>(twin - names.begin());
    }
    for (int i = 0; i < one.variable_count(); ++i) {
      ASSERT_NEAR(entry(one, tables[i], states), entry(other, other_tables[twins[i]], other_states),
                  tolerance)
          << one.Label(i);
    }
  }
}

TEST_F(PublicNetworks, AllLoadButTheObjectOrientedOne) {
  int loaded = 0;
  for (const char* kind : {"bif", "bif-dialects", "net", "xdsl", "xmlbif"}) {
    for (const auto& file : std::filesystem::directory_iterator(folder_ / kind)) {
      const auto model = ReadModelFile(file.path());
      if (file.path().stem() == "studfarm-oobn") {
        EXPECT_THAT(model, IsRefusedWith("object-oriented networks are not supported"));
        continue;
      }
      ASSERT_TRUE(model.ok()) << model.status();
      // One variable of carpo has no table.
      EXPECT_EQ(model->warnings.size(), file.path().stem() == "carpo-noisymax") << file.path();
      ++loaded;
    }
  }
  EXPECT_GE(loaded, 39);
}

TEST_F(PublicNetworks, CopiesAgree) {
  for (const std::string name : {"asia", "alarm"}) {
    const Model bif = Load("bif/" + name + ".bif.gz");
    ExpectSameNetwork(bif, Load("net/" + name + "-bnlearn.net"), 1e-6);
    ExpectSameNetwork(bif, Load("xmlbif/" + name + "-samiam.xml"), 1e-6);
  }
  ExpectSameNetwork(Load("xdsl/canceror2-noisymax.xdsl"), Load("xdsl/canceror2-expanded.xdsl"),
                    1e-12);
  const Model burglary = Load("xmlbif/burglary-handwritten.xml");
  EXPECT_NEAR(Enumerate(burglary, {{3, 0}, {4, 0}}).marginals[0][0], 0.284, 1e-3);
}

TEST_F(PublicNetworks, RoundTrip) {
  for (const char* name :
       {"bif/hepar2.bif.gz", "bif-dialects/carpo-noisymax.bif", "xdsl/alarm.xdsl"}) {
    const Model model = Load(name);
    for (const char* target : {"o.bif", "o.xmlbif"}) {
      ExpectSameNetwork(
          model, ReadModel(WriteModel(model, target).value().value, target).value().value, 1e-15);
    }
  }
}

}  // namespace
}  // namespace bracket::test
