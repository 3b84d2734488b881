// The commands and options for names, costs, files, watching and access.

#include <cmath>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "tests/client/programs.h"

namespace bracket::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Independent variables, whose first states have the probabilities 0.1, 0.2, 0.3 and 0.4.
std::string OddNames() {
  std::string xml = "<BIF VERSION='0.3'><NETWORK>";
  int tenths = 0;
  for (const char* name : {"pH", "a=b", "x,y", "x"}) {
    ++tenths;
    absl::StrAppend(&xml, "<VARIABLE><NAME>", name,
                    "</NAME><OUTCOME>&gt;=7.5</OUTCOME><OUTCOME>1,5</OUTCOME></VARIABLE>",
                    "<DEFINITION><FOR>", name, "</FOR><TABLE>0.", tenths, " 0.", 10 - tenths,
                    "</TABLE></DEFINITION>");
  }
  return xml + "</NETWORK></BIF>";
}

TEST(Names, MayHoldEqualsSignsAndCommas) {
  const Scratch scratch;
  const std::string model = scratch.Write("odd.xml", OddNames());
  const v1::Update last =
      LastLine(Bracket({"mar", model, "--observe", "pH=>=7.5", "--observe", "a=b=>=7.5",
                        "--observe", "x=1,5", "--likelihood", "x,y=1,0.5", "--likelihood",
                        "a=b=0.5,0", "--variables", "x,y,pH,x", "--format", "json"})
                   .out);
  EXPECT_NEAR(last.log_estimate(), std::log(0.1 * 0.2 * 0.5 * 0.6 * 0.65), 1e-12);
  ASSERT_EQ(last.marginals_size(), 3);
  EXPECT_EQ(last.marginals(1).variable(), "x,y");
  EXPECT_NEAR(last.marginals(1).estimate(0), 0.3 / 0.65, 1e-12);
  ExpectBadInput(Bracket({"pr", model, "--observe", "a=b=7"}),
                 "--observe: variable \"a=b\" has no state");
  ExpectBadInput(Bracket({"pr", model, "--likelihood", "x=1,much"}), "\"much\"");
  ExpectBadInput(Bracket({"pr", model, "--likelihood", "x=1"}), "--likelihood");
  EXPECT_THAT(Bracket({"info", model, "--variables"}).out, ContainsRegex("\na=b +>=7.5, 1,5\n"));
}

TEST(Terminal, GetsBarsAndAListOfNames) {
  const Scratch scratch;
  const std::string model = scratch.Write("weekend.xml", Example("weekend.xml"));
  EXPECT_THAT(Bracket({"mar", model}, {.terminal = true}).out,
              ContainsRegex("sunny +0.4 +█████████▋\r"));
  EXPECT_THAT(Bracket({"mpe", model}, {.terminal = true}).out, ContainsRegex("\nPlace +indoors\r"));
}

TEST(Terminal, GetsNoControlCharacterOfTheArguments) {
  for (const Words& words : {Words{"mpe", "\x1b[2J\x9b.uai"}, Words{"\x1b[2J"},
                             Words{"mpe", "m", "--time", "\x1b[2J"}}) {
    EXPECT_THAT(Bracket(words).err,
                AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b")), Not(HasSubstr("\x9b"))));
  }
}

TEST(Costs, AreInTheFilesUnits) {
  const Scratch scratch;
  const std::string model =
      scratch.Write("gain.cfn", R"({"problem": {"name": "gain", "mustbe": ">-10.00"},
      "variables": {"a": ["low", "high"], "b": ["off", "on"]},
      "functions": {"f": {"scope": ["a", "b"], "costs": [1.25, -2.00, 0.50, 3.75]}}})");
  EXPECT_THAT(Bracket({"mpe", model, "--top", "2"}).out,
              AllOf(ContainsRegex("optimal cost +3.75\n"), ContainsRegex("\n2 .* 1.25 +yes")));
  EXPECT_THAT(Bracket({"info", model}).out, ContainsRegex("objective +maximise"));
  EXPECT_THAT(
      Bracket({"batch", "mpe", model, scratch.Write("rows.csv", "a\nlow\n"), "--format", "csv"})
          .out,
      AllOf(HasSubstr("cost,cost_bound,"), HasSubstr(R"(,1.25,1.25,"low","off")")));
}

TEST(Convert, KeepsTheAnswersOrLeavesTheTargetAlone) {
  namespace fs = std::filesystem;
  const Scratch scratch;
  const std::string model = scratch.Write("weekend.xml", Example("weekend.xml"));
  const std::string bif = scratch.folder() + "/weekend.bif.gz";
  EXPECT_EQ(Bracket({"convert", model, bif}).status, 0);
  EXPECT_THAT(Bracket({"mar", bif}).out, ContainsRegex("Place +outdoors +0.63\n"));

  const std::string old = scratch.Write("old.uai", "old");
  fs::permissions(old, fs::perms::owner_read | fs::perms::owner_write);
  ExpectBadInput(Bracket({"convert", scratch.Write("harvest.xml", Example("harvest.xml")), old}),
                 "decision");
  ExpectBadInput(Bracket({"convert", model, model}), "would replace");
  ExpectBadInput(Bracket({"convert", model, scratch.folder() + "/absent/new.uai"}),
                 "absent/new.uai");
  EXPECT_EQ(Contents(old), "old");

  const std::string link = scratch.folder() + "/link.uai";
  fs::create_symlink(old, link);
  EXPECT_THAT(Bracket({"convert", model, link}).err, HasSubstr("note: "));
  EXPECT_THAT(Bracket({"pr", old, "--observe", "1=0"}).out, HasSubstr("0.63"));
  EXPECT_EQ(fs::status(old).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.folder()), {}), 5);
}

TEST(Operating, WatchStatusAndHealth) {
  const Scratch scratch;
  Daemon daemon("");
  const Process::Setting setting = {.environment = {"BRACKET_SERVER=" + daemon.grpc}};
  const std::string file = scratch.Write("pair.uai", kPair);
  EXPECT_THAT(Bracket({"load", "pair", file}, setting).out, HasSubstr("; in memory only\n"));
  EXPECT_EQ(Bracket({"pr", file}, setting).status, 0);  // the variable leaves MODEL a file
  const std::string id =
      LastLine(Bracket({"pr", "pair", "--server", daemon.grpc, "--format", "json"}).out).query_id();
  EXPECT_THAT(Bracket({"watch", "--query-id", id}, setting).out,
              ContainsRegex(id + "  pair  pr .* solved  Z 10 "));
  ExpectBadInput(Bracket({"watch", "--query-id", "none"}, setting), "none");
  Process watcher({"bracket", "watch", "--finished", "--model", "pair", "--format", "json"},
                  setting);
  EXPECT_EQ(LastLine(watcher.ReadOut()).query_id(), id);
  watcher.Signal(SIGINT);
  EXPECT_EQ(watcher.Finish().status, 0);

  EXPECT_THAT(Bracket({"status"}, setting).out, ContainsRegex("of 256.0 MiB\nmodels +1 in"));
  EXPECT_THAT(Bracket({"status", "--format", "json"}, setting).out,
              AllOf(HasSubstr(daemon.grpc), HasSubstr(R"("answered_count":"1")")));
  EXPECT_EQ(Bracket({"health"}, setting).status, 0);
  daemon.process.Signal(SIGKILL);
  daemon.process.Finish();
  EXPECT_EQ(Bracket({"health"}, setting).status, 1);
  EXPECT_EQ(Bracket({"status"}, setting).status, 1);
}

TEST(Access, TokensWorkWithoutTls) {
  const Scratch scratch;
  const std::string token = scratch.Write("token", "s3cret\r\n");
  const Daemon daemon("", {"--token-file", token});
  const auto list = [&](const std::string& path) {
    return Bracket({"list", "--server", daemon.grpc, "--token-file", path});
  };
  EXPECT_EQ(list(token).status, 0);
  EXPECT_EQ(list(scratch.Write("wrong", "guess")).status, 1);
  ExpectBadInput(list(scratch.Write("two", "one\ntwo")), "--token-file: it must be one line");
  ExpectBadInput(list(scratch.Write("blank", "\n")), "empty");
  EXPECT_THAT(Bracket({"list", "--server", daemon.grpc}).err, HasSubstr("--token-file"));
  EXPECT_EQ(Bracket({"health", "--server", daemon.grpc}).status, 0);
}

TEST(Access, MutualTlsChecksBothEndsOnEveryReplica) {
  const Scratch scratch;
  const std::string stem = scratch.folder() + "/";
  for (const char* name : {"server", "client"}) {
    const std::string command = absl::StrCat(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=", name,
        " -addext subjectAltName=DNS:localhost -keyout '", stem, name, ".key' -out '", stem, name,
        ".pem' 2>/dev/null");
    ASSERT_EQ(std::system(command.c_str()), 0);
  }
  const Words options = {"--tls-cert",        stem + "server.pem", "--tls-key",
                         stem + "server.key", "--tls-client-ca",   stem + "client.pem"};
  const Daemon one("", options);
  const Daemon two("", options);
  const Process::Setting known = {.environment = {"BRACKET_TLS_CA=" + stem + "server.pem",
                                                  "BRACKET_TLS_CERT=" + stem + "client.pem",
                                                  "BRACKET_TLS_KEY=" + stem + "client.key"}};
  const std::string both = one.At("localhost") + "," + two.At("localhost");
  EXPECT_EQ(
      Bracket({"load", "pair", scratch.Write("pair.uai", kPair), "--server", both}, known).status,
      0);
  EXPECT_EQ(Bracket({"pr", "pair", "--server", two.grpc, "--tls-name", "localhost"}, known).status,
            0);

  EXPECT_EQ(Bracket({"health", "--server", both}, known).status, 0);
  EXPECT_EQ(Bracket({"health", "--server", one.grpc}, known).status,
            1);  // not the certificate's name
  EXPECT_EQ(Bracket({"health", "--server", both, "--tls-ca", stem + "client.pem"}, known).status,
            1);
  EXPECT_EQ(Bracket({"health", "--server", both, "--tls-ca", stem + "server.pem"}).status, 1);
  EXPECT_EQ(Bracket({"health", "--server", both}).status, 1);
  ExpectBadInput(Bracket({"list", "--server", both, "--tls-key", stem + "client.key"}),
                 "both a certificate and its key");
  ExpectBadInput(Bracket({"list", "--server", both, "--tls-ca", stem + "pair.uai"}),
                 "--tls-ca: it is not PEM");
}

}  // namespace
}  // namespace bracket::test
