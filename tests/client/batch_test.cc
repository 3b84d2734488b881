// `bracket batch` as its users run it.

#include <sys/stat.h>

#include <cmath>
#include <csignal>

#include <fstream>

#include "absl/strings/str_cat.h"
#include "tests/client/programs.h"

namespace bracket::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

class Batches : public testing::TestWithParam<bool> {
 protected:
  Batches() {
    models.Write("weekend.xml", Example("weekend.xml"));
    models.Write("pair.uai", kPair);
    if (GetParam()) daemon.emplace(models.folder());
  }

  Words Command(const std::string& task, const std::string& file, const std::string& rows,
                Words options) const {
    options.insert(options.begin(),
                   {"batch", task,
                    daemon ? file.substr(0, file.find('.')) : models.folder() + "/" + file, rows});
    if (daemon) options.insert(options.end(), {"--server", daemon->grpc});
    return options;
  }

  Process::Result Ask(const std::string& task, const std::string& rows, const Words& options,
                      const std::string& file = "weekend.xml") const {
    return Bracket(Command(task, file, scratch.Write("rows.csv", rows), options));
  }

  Scratch models;
  Scratch scratch;
  std::optional<Daemon> daemon;
};

INSTANTIATE_TEST_SUITE_P(Cli, Batches, testing::Bool(),
                         [](const auto& test) { return test.param ? "Remote" : "Local"; });

TEST_P(Batches, FilesAsPeopleSaveThemGiveTheSameAnswers) {
  for (const char* rows : {
           "id,Weather,Place\na,sunny,\nb,,indoors\n",
           "\xef\xbb\xbfid,Weather,Place\r\na,sunny,\r\nb,,indoors",
           "id,Weather,Place\ra,sunny,\rb,,indoors\r",
           "id;Weather;Place;\na;sunny;;\n;;;\nb;;indoors\n;;;\n",
           "id\tWeather\tPlace\n\na\tsunny\t\n  \nb\t\tindoors\n",
           "\"id\",\"Weather\",\"Place\"\n\"a\",\"sunny\",\" \"\n\"b\",\"\",\"indoors\"\n",
           " ID , weather, PLACE \na , Sunny ,\n b,, INDOORS\n",
           "sep=|\r\nid|Weather|Place\r\na|sunny|\r\nb||indoors\r\n",
           "Weather;;\n\"Exported on Monday, 9:00\nid;Weather;Place\na;sunny;\nb;;indoors\n",
           ",Place,note,Weather,id\n,,\"two\r\n\"\"lines\"\"\",sunny,a\n,indoors,5\" \xe9,,b\n",
       }) {
    SCOPED_TRACE(rows);
    const Process::Result result =
        Ask("pr", rows, {"--id", "id", "--ignore", "note", "--format", "json"});
    EXPECT_EQ(result.status, 0) << result.err;
    const std::vector<v1::Update> updates = JsonLines(result.out);
    ASSERT_EQ(updates.size(), 2);
    EXPECT_NEAR(updates[0].log_estimate(), std::log(0.4), 1e-12);
    EXPECT_NEAR(updates[1].log_estimate(), std::log(0.37), 1e-12);
    EXPECT_EQ(updates[1].row(), 2);
    EXPECT_EQ(updates[1].case_id(), "b");
  }
}

TEST_P(Batches, ABadRowFailsAloneAndNamesItsLine) {
  const Process::Result result =
      Ask("pr",
          "Weather,Place\r\nsuny,\r\n\r\nsunny\r\nsunny,,x\r\n\"sunny,\r\n\xe9,\r\n\"cloudy\",\r\n",
          {"--format", "json"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("5 of 6 rows failed"));
  const std::vector<v1::Update> updates = JsonLines(result.out);
  ASSERT_EQ(updates.size(), 6);
  EXPECT_THAT(updates[0].error(), ContainsRegex("rows.csv:2: .*did you mean \"sunny\""));
  EXPECT_THAT(updates[1].error(), HasSubstr("rows.csv:4: the row has 1 of the header's 2 cells"));
  EXPECT_THAT(updates[2].error(), HasSubstr("rows.csv:5: column 3 holds \"x\""));
  EXPECT_THAT(updates[3].error(), HasSubstr("rows.csv:6: a quote is never closed"));
  EXPECT_THAT(updates[4].error(), HasSubstr("rows.csv:7: column 1: the text is not UTF-8"));
  EXPECT_NEAR(updates[5].log_estimate(), std::log(0.6), 1e-12);
}

TEST_P(Batches, AColumnOfRowLabelsCanBeSkipped) {
  EXPECT_THAT(Ask("pr", ",Weather\n0,sunny\n", {"--ignore", ""}).out,
              StartsWith("row 1: solved  Z 0.4"));
}

TEST_P(Batches, ABadHeaderAnswersNothing) {
  ExpectBadInput(Ask("pr", "Wether,Place\nsunny,\n", {}),
                 "rows.csv:1: column 1: no variable is named \"Wether\"; did you mean");
  ExpectBadInput(Ask("pr", "Title\nid,Place\n1,\n", {}),
                 "rows.csv:2: column 1: no variable is named \"id\"");
  ExpectBadInput(Ask("pr", "Place,place\n", {}), "columns 1 and 2 are both");
  ExpectBadInput(Ask("pr", "Place\n", {"--id", "key"}), "no column \"key\"");
  ExpectBadInput(Ask("pr", "sunny,indoors\n", {}), "no variable is named \"sunny\"");
  ExpectBadInput(Ask("pr", "\n,,\n", {}), "there is no header");
  ExpectBadInput(Ask("pr", std::string("\xff\xfeP\0l\0", 6), {}), "not UTF-8");
  ExpectBadInput(Ask("pr", "a,b\n0,1\n", {}, "pair.uai"), "rows.csv:1: column 1");
  ExpectBadInput(Bracket(Command("pr", "pair.uai", scratch.folder(), {})), "directory");
}

TEST_P(Batches, ModelsWithoutNamesTakeIndices) {
  const Process::Result result = Ask("mpe", "Title\n1;0\n0;\n1;0\n", {}, "pair.uai");
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(result.out,
            "row 1: solved  MPE 3  log 1.098612\n  0=1 1=0\nrow 2: impossible evidence\n");
}

TEST_P(Batches, CsvHasTheSameColumnsForEveryRowAndNoFormula) {
  const std::string rows = "=id,Weather\n=1+1,sunny\n\"a,\"\"b\",rain\n";
  const Words lines = absl::StrSplit(
      Ask("mar", rows, {"--id", "=id", "--format", "csv", "--variables", "place"}).out, '\n');
  ASSERT_EQ(lines.size(), 4);
  EXPECT_EQ(
      lines[0],
      R"(row,"'=id",outcome,error,log_lower,log_upper,log_estimate,"Place=outdoors","Place=indoors")");
  const Words cells = absl::StrSplit(lines[1], ',');
  ASSERT_EQ(cells.size(), 9);
  EXPECT_THAT(lines[1], StartsWith(R"(1,"'=1+1",solved,,)"));
  EXPECT_NEAR(std::stod(cells[7]), 0.9, 1e-12);
  EXPECT_THAT(lines[2], AllOf(StartsWith(R"(2,"a,""b",failed,")"), testing::EndsWith("\",,,,,")));

  const std::string output = scratch.Write("out.csv", "old");
  ExpectBadInput(Ask("mpe", rows, {"--output", output}), "=id");
  EXPECT_EQ(Contents(output), "old");
  ExpectBadInput(Ask("mpe", rows, {"--id", "=id", "--output", scratch.folder() + "/./rows.csv"}),
                 "would replace");
  EXPECT_EQ(Ask("mpe", rows, {"--id", "=id", "--output", output}).out, "");
  EXPECT_THAT(Contents(output),
              AllOf(StartsWith("\xef\xbb\xbfrow,"), HasSubstr(R"(,"sunny","outdoors","sport")")));
}

TEST_P(Batches, ManyRowsFromStandardInputKeepTheirOrder) {
  constexpr int kRows = 6000;  // more than can be in flight
  std::string rows = "id,Weather\r\n";
  for (int i = 1; i <= kRows; ++i)
    rows += std::to_string(i) + (i % 1000 == 0 ? "\r\n" : ",cloudy\r\n");
  const Process::Result result = Bracket(Command("pr", "weekend.xml", "-", {"--id", "id"}),
                                         {.input = scratch.Write("rows.csv", rows)});
  const Words lines = absl::StrSplit(result.out, '\n', absl::SkipEmpty());
  ASSERT_EQ(lines.size(), kRows);
  for (int i = 1; i <= kRows; ++i) {
    const std::string end =
        i % 1000 == 0 ? absl::StrCat("failed: standard input:", i + 1, ":") : "solved  Z 0.6";
    ASSERT_THAT(lines[i - 1], StartsWith(absl::StrCat("row ", i, " (", i, "): ", end)));
  }
}

TEST_P(Batches, APipeIsAnsweredRowByRowUntilAnInterrupt) {
  const std::string path = scratch.folder() + "/pipe";
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  Words command = Command("pr", "weekend.xml", path, {});
  command.insert(command.begin(), "bracket");
  Process process(command);
  std::ofstream pipe(path);
  pipe << "Weather,Place\nsunny," << std::endl;
  EXPECT_THAT(process.ReadOut(), StartsWith("row 1: solved  Z 0.4"));
  pipe << "cloudy," << std::endl;
  EXPECT_THAT(process.ReadOut(), StartsWith("row 2: solved  Z 0.6"));
  process.Signal(SIGINT);
  const Process::Result result = process.Finish();
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("interrupted"));
}

TEST_P(Batches, ATerminalGetsProgressAndNoControlCharacterOfTheFile) {
  const std::string rows = scratch.Write("rows.csv", "id,Weather\n\x1b]0;x\x07\xc2\x9b,sunny\n");
  for (const char* format : {"text", "json", "csv"}) {
    const std::string out =
        Bracket(Command("pr", "weekend.xml", rows, {"--id", "id", "--format", format}),
                {.terminal = true})
            .out;
    EXPECT_THAT(out, AllOf(HasSubstr(R"(\u001b]0;x\u0007\u009b)"), HasSubstr("█ 100%")));
  }
}

}  // namespace
}  // namespace bracket::test
