#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "lib/io/compression.h"
#include "lib/io/file.h"
#include "lib/io/uai_evidence.h"
#include "tests/lib/io/costs/reading.h"
#include "tests/lib/support/shared_files.h"

namespace bracket::test {
namespace {

class PublicTokenFiles : public testing::Test {
 protected:
  void SetUp() override {
    if (!SharedPath("files")) GTEST_SKIP() << "../shared is absent";
  }

  static Model Load(const std::string& relative) {
    return ReadModelFile(SharedPath(relative).value()).value().value;
  }

  static Evidence LoadEvidence(const std::string& relative, const Model& model) {
    const FileBytes file = FileBytes::Read(SharedPath(relative).value()).value();
    std::string storage;
    const std::string_view text = Decompress(file.view(), relative, 1 << 20, storage).value();
    Evidence evidence = ReadUaiEvidence(text, relative, model.domains).value().value;
    std::sort(evidence.begin(), evidence.end());
    return evidence;
  }
};

TEST_F(PublicTokenFiles, AllLoadWithoutAWarning) {
  for (const std::string folder : {"cfn", "erg", "fg", "lg", "wcsp"}) {
    int models = 0;
    for (const auto& file :
         std::filesystem::directory_iterator(SharedPath("files/" + folder).value())) {
      if (!ModelNameOfFile(file.path().string())) continue;
      const absl::StatusOr<Parsed<Model>> parsed = ReadModelFile(file.path());
      ASSERT_TRUE(parsed.ok()) << parsed.status();
      EXPECT_THAT(parsed->warnings, testing::IsEmpty());
      ++models;
    }
    EXPECT_GT(models, 0) << folder;
  }
}

TEST_F(PublicTokenFiles, ErgoAgreesWithUai) {
  for (const std::string name : {"pedigree18", "90-30-1e60"}) {
    const Model ergo = Load("files/erg/" + name + ".erg.gz");
    const Model uai = Load("bench/models/" + name + ".uai.xz");
    ASSERT_EQ(ergo.domains, uai.domains);
    ASSERT_EQ(ergo.factors.size(), uai.factors.size());
    for (size_t i = 0; i < uai.factors.size(); ++i) {
      ASSERT_EQ(ergo.factors[i].scope, uai.factors[i].scope);
      const std::vector<double>& logs = ergo.factors[i].log_values;
      ASSERT_TRUE(std::equal(logs.begin(), logs.end(), uai.factors[i].log_values.begin(), Close))
          << i;
    }
  }
  const Model grid = Load("files/erg/90-30-1e60.erg.gz");
  EXPECT_EQ(LoadEvidence("files/erg/90-30-1e60.erg.evid.gz", grid),
            LoadEvidence("bench/models/90-30-1e60.evid", grid));
}

struct Toulbar2Answer {
  std::string optimum;
  Assignment best;
};

Toulbar2Answer SolveWithToulbar2(const Model& model, const std::string& suffix) {
  const std::filesystem::path folder = testing::TempDir() + "toulbar2_" + std::to_string(getpid());
  std::filesystem::create_directory(folder);
  std::ofstream(folder / ("m" + suffix)) << WriteModel(model, suffix).value().value;
  const std::string command =
      "cd '" + folder.string() + "' && toulbar2 m" + suffix + " -w=best >log";
  EXPECT_EQ(std::system(command.c_str()), 0);
  std::ifstream states(folder / "best");
  Toulbar2Answer answer{.best = {std::istream_iterator<int>(states), {}}};
  std::ifstream log(folder / "log");
  for (std::string word; log >> word;) {
    if (word == "Optimum:") log >> answer.optimum;
  }
  std::filesystem::remove_all(folder);
  return answer;
}

TEST_F(PublicTokenFiles, Toulbar2FindsTheSameOptimumInWhatWeWrite) {
  if (std::system("command -v toulbar2 >/dev/null") != 0) GTEST_SKIP() << "toulbar2 is absent";
  struct Case {
    const char* file;
    const char* optimum;  // as toulbar2 prints it, but see docs/cost-formats.md on alarm
    std::vector<std::string> suffixes;
  };
  for (const Case& known :
       std::vector<Case>{{"wcsp/example.wcsp", "27", {".wcsp", ".cfn", ".uai", ".LG"}},
                         {"wcsp/4queens-bis.wcsp", "0", {".wcsp", ".cfn", ".uai", ".LG"}},
                         {"wcsp/warehouse.wcsp", "328", {".wcsp", ".cfn"}},
                         {"wcsp/pedigree1.wcsp", "76911689", {".wcsp", ".cfn"}},
                         {"cfn/alarm.cfn.gz", "3.086727", {".cfn", ".uai", ".LG"}},
                         {"cfn/maximization.cfn", "0.5", {".cfn"}}}) {
    const Model model = Load(std::string("files/") + known.file);
    for (const std::string& suffix : known.suffixes) {
      const auto [optimum, best] = SolveWithToulbar2(model, suffix);
      ASSERT_EQ(best.size(), model.domains.size()) << known.file << " as " << suffix;
      EXPECT_EQ(model.costs->Text(model.costs->Total(model, best)), known.optimum) << suffix;
      // It prints the optimum of the others in units of its own.
      if (suffix == ".wcsp" || suffix == ".cfn") {
        EXPECT_EQ(optimum, known.optimum) << suffix;
      }
    }
  }
}

}  // namespace
}  // namespace bracket::test
