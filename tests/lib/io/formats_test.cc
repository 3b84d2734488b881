#include "lib/io/formats.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <thread>

#include "lib/io/file.h"
#include "tests/lib/support/status.h"

namespace bracket {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr char kTinyUai[] = "MARKOV 1 2 1 1 0 2 1 3";

TEST(ModelNameOfFile, DropsTheFolderAndOneKnownSuffix) {
  EXPECT_EQ(ModelNameOfFile("a.b/grid.f10.uai"), "grid.f10");
  EXPECT_EQ(ModelNameOfFile("Grid.UAI"), "Grid");
  EXPECT_EQ(ModelNameOfFile("a.uai.BIF.Gz"), "a.uai");
  EXPECT_EQ(ModelSuffixes("a.uai.BIF.Gz"), ".bif.gz");
  EXPECT_EQ(ModelSuffixes("a.gz"), "");
  for (const char* other : {"grid.uai.evid", "a.gz", "a.bif.gz.xz", ".bif.gz", "uai", "a.uai/b",
                            ".uai", "a/._grid.uai", ""}) {
    EXPECT_EQ(ModelNameOfFile(other), std::nullopt) << other;
  }
}

TEST(ReadModel, GoesByTheSuffix) {
  EXPECT_TRUE(ReadModel(kTinyUai, "m.Uai").ok());
  EXPECT_TRUE(ReadModel(kTinyUai, "./stdin").ok());
  EXPECT_THAT(ReadModel(kTinyUai, "m.doc"), test::IsRefusedWith("m.doc: the suffix .doc names no"));
}

TEST(ReadModelFile, ReadsAFileOrSaysWhyNot) {
  const std::string path = testing::TempDir() + "bracket_" + std::to_string(getpid()) + ".uai";
  std::ofstream(path) << kTinyUai;
  EXPECT_THAT(ReadModelFile(path).value().value.domains, ElementsAre(2));
  EXPECT_TRUE(FileBytes::Read(path, sizeof kTinyUai - 1).ok());
  EXPECT_TRUE(absl::IsResourceExhausted(FileBytes::Read(path, sizeof kTinyUai - 2).status()));

  std::remove(path.c_str());
  const absl::Status missing = ReadModelFile(path).status();
  EXPECT_TRUE(absl::IsNotFound(missing));
  EXPECT_THAT(missing.ToString(), HasSubstr(path));
  EXPECT_THAT(ReadModelFile(testing::TempDir()).status().ToString(), HasSubstr("directory"));
}

TEST(FileBytes, ReadsAPipeOfUnknownLength) {
  std::string text;
  while (text.size() < 600'000) text += std::to_string(text.size());
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const std::jthread writer([&] {
    EXPECT_EQ(write(ends[1], text.data(), text.size()), text.size());
    close(ends[1]);
  });
  const auto file = FileBytes::Read("/dev/fd/" + std::to_string(ends[0]));
  close(ends[0]);
  EXPECT_TRUE(file.value().view() == text);
}

}  // namespace
}  // namespace bracket
