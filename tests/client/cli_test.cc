// Runs bracket and bracketd as their users do.

#include <gmock/gmock.h>
#include <httplib.h>

#include <cmath>
#include <csignal>
#include <fstream>

#include "lib/io/compression.h"
#include "tests/client/programs.h"

namespace bracket::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::vector<double> UaiNumbers(const std::string& out) {
  std::istringstream text(out.substr(out.find('\n')));
  return {std::istream_iterator<double>(text), {}};
}

// Each test runs once on files and once through a server.
class Queries : public testing::TestWithParam<bool> {
 protected:
  Queries() {
    scratch.Write("pair.uai", kPair);
    scratch.Write("hard.uai", HardUai());
    scratch.Write("grid.uai", Bracket({"generate", "ising", "--rows", "5"}).out);
    for (const std::string name : {"weekend.xml", "harvest.xml"})
      scratch.Write(name, Example(name));
    if (GetParam()) daemon.emplace(scratch.folder());
  }

  Words Command(const std::string& command, const std::string& model, Words options) const {
    const char* suffix = model == "weekend" || model == "harvest" ? ".xml" : ".uai";
    options.insert(options.begin(),
                   {"bracket", command, daemon ? model : scratch.folder() + "/" + model + suffix});
    if (daemon) options.insert(options.end(), {"--server", daemon->grpc});
    return options;
  }

  Process::Result Ask(const std::string& command, const std::string& model,
                      const Words& options = {}) const {
    return Process(Command(command, model, options)).Finish();
  }

  Scratch scratch;
  std::optional<Daemon> daemon;
};

INSTANTIATE_TEST_SUITE_P(Cli, Queries, testing::Bool(),
                         [](const auto& test) { return test.param ? "Remote" : "Local"; });

TEST_P(Queries, TextIsForPeople) {
  const Process::Result mpe = Ask("mpe", "pair");
  EXPECT_EQ(mpe.status, 0);
  EXPECT_EQ(mpe.err, "");
  EXPECT_THAT(mpe.out,
              AllOf(StartsWith("Solved"), ContainsRegex("MPE +1.791759 +6"), HasSubstr("0=1 1=1")));
  EXPECT_THAT(Ask("mar", "pair", {"--variables", "1"}).out,
              ContainsRegex("\n1 +0 +0.4\n +1 +0.6\n"));
  EXPECT_THAT(Ask("info", "pair").out, ContainsRegex("induced width +1\n"));
}

TEST_P(Queries, MarginalMapIsNeitherTheMpeNorTheLikeliestStates) {
  EXPECT_THAT(
      Ask("mmap", "weekend", {"--variables", "Place,Weather"}).out,
      AllOf(ContainsRegex("MMAP +-1.021651 +0.36\n"), HasSubstr("Place=outdoors Weather=sunny")));
  EXPECT_THAT(Ask("mpe", "weekend").out, HasSubstr("Weather=cloudy Place=indoors"));
  EXPECT_THAT(Ask("mar", "weekend").out, ContainsRegex("cloudy +0.6\nPlace +outdoors +0.63\n"));
  const std::string query = scratch.Write("q.query", "2 2 0\r\n");
  EXPECT_EQ(Ask("mmap", "weekend", {"--query", query, "--format", "uai"}).out, "MMAP\n2 2 0 0 1\n");
  ExpectBadInput(Ask("mmap", "weekend", {"--variables", "Rain"}), "no variable is named \"Rain\"");
  ExpectBadInput(Ask("mmap", "weekend", {"--variables", "Place,1"}), "\"Place\" is listed twice");
  ExpectBadInput(Ask("mmap", "weekend", {"--query", query, "--observe", "Weather=sunny"}),
                 "q.query: variable \"Weather\" is observed");
}

TEST_P(Queries, TopListsWhatIsPossible) {
  const v1::Update last = LastLine(Ask("mpe", "pair", {"--top", "9", "--format", "json"}).out);
  EXPECT_EQ(last.outcome(), v1::OUTCOME_SOLVED);
  EXPECT_EQ(last.proved_rank_count(), 3);
  ASSERT_EQ(last.solutions_size(), 3);
  EXPECT_THAT(last.solutions(1).assignment(), ElementsAre(1, 0));
  EXPECT_NEAR(last.solutions(1).log_value(), std::log(3), 1e-12);
  EXPECT_THAT(Ask("mpe", "weekend", {"--top", "2"}).out,
              ContainsRegex("\n2 .* 0.216 +yes +Weather=sunny Place=outdoors Pastime=sport\n"));
  EXPECT_EQ(LastLine(Ask("mpe", "weekend", {"--top", "2", "--format", "json"}).out)
                .solutions(1)
                .differences(2)
                .state(),
            "sport");
  ExpectBadInput(Ask("mpe", "pair", {"--top", "0"}), "--top is 0, and must be from 1 to 10000");
}

TEST_P(Queries, MeuChoosesDecisionsOrSaysWhyNot) {
  EXPECT_THAT(Ask("meu", "harvest", {"--observe", "Forecast=frost"}).out,
              AllOf(ContainsRegex("expected utility +79\n"), HasSubstr("Cover=yes")));
  const v1::Update fixed =
      LastLine(Ask("meu", "harvest", {"--observe", "Cover=no", "--format", "json"}).out);
  EXPECT_NEAR(fixed.utility_lower(), 83.2, 1e-9);
  EXPECT_NEAR(fixed.utility_upper(), 83.2, 1e-9);
  EXPECT_THAT(fixed.assignment(), ElementsAre(0));
  EXPECT_THAT(Ask("info", "harvest").out, ContainsRegex("decision +Cover +Forecast\n"));
  ExpectBadInput(Ask("meu", "harvest"), "\"Cover\" depends on \"Forecast\"");
  ExpectBadInput(Ask("meu", "harvest", {"--observe", "Forecast=mild", "--observe", "Crop=lost"}),
                 "\"Crop\" is downstream of decision \"Cover\"");
  ExpectBadInput(Ask("mar", "harvest"), "decision \"Cover\" has no probabilities");
}

TEST_P(Queries, JsonHasTheProtosNamesAndItsZeros) {
  const std::string out = Ask("mpe", "pair", {"--observe", "0=0", "--format", "json"}).out;
  EXPECT_THAT(out, AllOf(HasSubstr(R"("log_lower":0,)"), HasSubstr(R"("assignment":[0,0])"),
                         HasSubstr(R"("model":"pair")"), HasSubstr("OUTCOME_SOLVED")));
  const v1::Update mar = LastLine(Ask("mar", "pair", {"--format", "json"}).out);
  EXPECT_NEAR(mar.log_estimate(), std::log(10), 1e-9);
  ASSERT_EQ(mar.marginals_size(), 2);
  EXPECT_EQ(mar.marginals(1).variable(), "1");
  EXPECT_NEAR(mar.marginals(1).estimate(1), 0.6, 1e-9);
  EXPECT_NEAR(mar.marginals(1).lower(0), 0.4, 1e-6);
  EXPECT_NEAR(mar.marginals(0).upper(1), 0.9, 1e-6);
}

TEST_P(Queries, UaiIsTheCompetitionsFormat) {
  const auto near = [](double value) { return testing::DoubleNear(value, 1e-9); };
  const std::string evidence = scratch.Write("pair.evid", "1 1 0");
  EXPECT_EQ(Ask("mpe", "pair", {"--format", "uai", "--evidence", evidence}).out, "MPE\n2 1 0\n");
  EXPECT_THAT(UaiNumbers(Ask("pr", "pair", {"--format", "uai"}).out), ElementsAre(near(1)));
  EXPECT_THAT(UaiNumbers(Ask("mar", "pair", {"--format", "uai", "--evidence", evidence}).out),
              ElementsAre(2, 2, near(0.25), near(0.75), 2, 1, 0));
}

TEST_P(Queries, EvidenceMayBeCompressed) {
  const std::string evidence =
      scratch.Write("pair.evid.gz", Compress("1 1 0", Compression::kGzip).value());
  EXPECT_EQ(Ask("mpe", "pair", {"--format", "uai", "--evidence", evidence}).out, "MPE\n2 1 0\n");
}

TEST_P(Queries, ImpossibleEvidenceIsStatusThree) {
  for (const char* task : {"mpe", "pr", "mar"}) {
    for (const char* format : {"text", "json", "uai"}) {
      const auto result =
          Ask(task, "pair", {"--observe", "0=0", "--observe", "1=1", "--format", format});
      EXPECT_EQ(result.status, 3) << task << " " << format;
      EXPECT_THAT(result.out, testing::Not(ContainsRegex("NaN|nan")));
    }
  }
}

TEST_P(Queries, TimeLimitIsAnAnswer) {
  const Process::Result result = Ask("pr", "hard", {"--time", "0.1", "--memory", "64M"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, AllOf(StartsWith("Stopped at the time limit"), HasSubstr("Z at most")));
}

TEST_P(Queries, InterruptPrintsTheBestAnswerSoFar) {
  Process process(Command("mar", "hard", {"--time", "3600", "--format", "json"}));
  const v1::Update first = LastLine(process.ReadOut());
  process.Signal(SIGINT);
  const Process::Result result = process.Finish();
  EXPECT_EQ(result.status, 0);
  const v1::Update last = LastLine(result.out);
  EXPECT_EQ(last.stop_reason(), v1::STOP_REASON_CANCELLED);
  EXPECT_LE(last.log_upper(), first.log_upper());
  EXPECT_EQ(last.marginals_size(), 32 * 32);
}

TEST_P(Queries, NamedAlgorithmsTakeTheirSettings) {
  std::string order = "25";
  for (int variable = 0; variable < 25; ++variable) order += " " + std::to_string(variable);
  Words options = {"--algorithm", "aobb", "--ibound", "3", "--format", "json"};
  options.insert(options.end(), {"--order", scratch.Write("grid.order", order)});
  EXPECT_EQ(LastLine(Ask("mpe", "grid", options).out).width_used(), 3);
  EXPECT_EQ(LastLine<v1::CompileModelResponse>(Ask("compile", "grid", options).out)
                .heuristic()
                .width_used(),
            3);
  options.emplace_back("--bucket-errors");
  EXPECT_EQ(LastLine<v1::BucketErrors>(Ask("info", "grid", options).out).pseudo_width(), 4);
}

TEST_P(Queries, BadInputIsStatusTwo) {
  ExpectBadInput(Ask("mpe", "absent"), "absent");
  ExpectBadInput(Ask("mpe", "pair", {"--evidence", scratch.folder()}), "directory");
  ExpectBadInput(Ask("mpe", "pair", {"--evidence", scratch.Write("e", "1\n5 0")}), "/e:2");
  ExpectBadInput(Ask("mpe", "pair", {"--observe", "1=2"}), "--observe: variable 1 has no state");
  ExpectBadInput(Ask("mpe", "pair", {"--observe", "\xe9=0"}), "--observe: no variable");
  ExpectBadInput(Ask("mpe", "pair", {"--algorithm", "be", "--cost-shifting", "none"}),
                 "--cost-shifting");
}

TEST(Cli, BadUsageIsStatusTwo) {
  ExpectBadInput(Bracket({}), "subcommand");
  ExpectBadInput(Bracket({"mpe"}), "MODEL");
  ExpectBadInput(Bracket({"list"}), "--server");
  ExpectBadInput(Bracket({"info", "m.uai", "--ibound", "3"}), "--bucket-errors");
  ExpectBadInput(Bracket({"generate", "maze"}), "noisy-or");
  ExpectBadInput(Bracket({"generate", "grid", "--sigma", "1"}), "--sigma");
  for (const Words& option : std::vector<Words>{{"--time", "-1"},
                                                {"--time", "nan"},
                                                {"--memory", "lots"},
                                                {"--threads", "0"},
                                                {"--format", "xml"},
                                                {"--algorithm", "best"},
                                                {"--observe", "3"},
                                                {"--seed", "-1"},
                                                {"--ibound", "2.5"},
                                                {"--evidence", ""},
                                                {"--variables", "1"}}) {
    ExpectBadInput(Bracket({"mpe", "m.uai", option[0], option[1]}), option[0]);
  }
  const Process::Result help = Bracket({"mpe", "--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, HasSubstr("anytime-mbe"));
}

TEST(Cli, GeneratedCodesDecodeToTheBitsSent) {
  const Scratch scratch;
  const std::string model = scratch.folder() + "/code.uai";
  const std::string bits = scratch.folder() + "/code.bits";
  ASSERT_EQ(Bracket({"generate", "coding", "--bits", "8", "--sigma", "0.1", "--output", model,
                     "--bits-output", bits})
                .status,
            0);
  const auto best = UaiNumbers(Bracket({"mpe", model, "--format", "uai"}).out);
  std::ifstream file(bits);
  const std::vector<int> sent{std::istream_iterator<int>(file), {}};
  ASSERT_EQ(sent.size(), 1 + 2 * 8);
  for (int bit = 0; bit < 8; ++bit) EXPECT_EQ(best.at(1 + bit), sent[2 + 2 * bit]);
}

TEST(Daemon, ServesItsFolderAndReportsWhatItCannot) {
  const Scratch scratch;
  scratch.Write("grid.f10.uai", kPair);
  scratch.Write("grid.f10.UAI", kPair);
  scratch.Write("broken.uai", "MARKOV\n1\n");
  scratch.Write("notes.txt", "not a model");
  Daemon daemon(scratch.folder());
  EXPECT_THAT(daemon.log, AllOf(HasSubstr("broken.uai:"), HasSubstr("the same model name"),
                                testing::Not(HasSubstr("notes"))));
  const auto ask = [&](Words words) {
    words.insert(words.end(), {"--server", daemon.grpc});
    return Bracket(words);
  };
  const std::string file = scratch.Write("new.uai", kPair);
  EXPECT_THAT(ask({"load", "extra", file}).out, StartsWith("Loaded extra: 2 variables"));
  ExpectBadInput(ask({"load", "extra", file}), "already loaded");
  EXPECT_EQ(ask({"load", "extra", file, "--replace"}).status, 0);
  EXPECT_THAT(ask({"list"}).out, ContainsRegex("\nextra +2 [^\n]*\ngrid.f10 +2 [^\n]*\n$"));
  EXPECT_EQ(ask({"unload", "extra"}).status, 0);
  ExpectBadInput(ask({"unload", "extra"}), "extra");

  const httplib::Result health = httplib::Client(daemon.http).Get("/healthz");
  ASSERT_TRUE(health);
  EXPECT_EQ(health->status, 200);

  for (const Words& ports :
       {Words{daemon.grpc, "127.0.0.1:0"}, Words{"127.0.0.1:0", daemon.http}}) {
    const auto second = Process({"bracketd", "--listen", ports[0], "--http", ports[1]}).Finish();
    EXPECT_EQ(second.status, 1);
    EXPECT_THAT(second.err, HasSubstr("in use"));
  }

  daemon.process.Signal(SIGTERM);
  EXPECT_EQ(daemon.process.Finish().status, 0);
  const Process::Result unreachable = ask({"list"});
  EXPECT_EQ(unreachable.status, 1);
  EXPECT_THAT(unreachable.err, HasSubstr(daemon.grpc + " is unavailable"));
}

TEST(Daemon, BadUsageIsStatusTwo) {
  const Scratch scratch;
  ExpectBadInput(Process({"bracketd", "--listen", "50051"}).Finish(), "HOST:PORT");
  ExpectBadInput(Process({"bracketd", "--models", scratch.folder() + "/absent"}).Finish(),
                 "absent");
}

}  // namespace
}  // namespace bracket::test
