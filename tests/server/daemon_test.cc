// bracketd as a process: who may call it, what it logs and counts, and how it ends.

#include <gmock/gmock.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <httplib.h>

#include <csignal>
#include <cstdlib>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "lib/io/file.h"
#include "lib/io/uai.h"
#include "tests/client/process.h"
#include "tests/server/raw_call.h"
#include "tests/server/server_process.h"
#include "tests/server/status_matcher.h"
#include "tests/server/test_server.h"

namespace bracket::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using Code = absl::StatusCode;
using Options = std::vector<std::string>;

void ExpectRefusedAtStart(const Options& options, const std::string& message) {
  ServerProcess server({options});
  ASSERT_EQ(server.grpc_address(), "");
  EXPECT_EQ(server.End(0), 2);
  EXPECT_THAT(absl::StrJoin(server.log(), ""),
              testing::AllOf(HasSubstr(message), Not(HasSubstr("s3cret"))));
}

// Calls a method with an empty request, and returns the status.
Code CodeOf(const std::shared_ptr<grpc::Channel>& channel, const std::string& method,
            const std::string& authorization = "") {
  return RawCall(channel, "/bracket.v1.InferenceService/" + method, "", authorization)
      .status()
      .code();
}

absl::Status AskZ(Stub& stub, const std::string& model) {
  grpc::ClientContext context;
  v1::Update last;
  return FromGrpc(stub.Solve(&context, MakeQuery(model, v1::TASK_PR), &last));
}

TEST(DaemonAccess, EveryCallNeedsItsTokenAndHealthNone) {
  const Scratch scratch;
  ServerProcess server({{"--token-file", scratch.Write("token", "\xEF\xBB\xBFs3cret-r\r\n")},
                        {"BRACKET_ADMIN_TOKEN_FILE=" + scratch.Write("admin", "s3cret-a")}});
  auto channel = ChannelTo(server.grpc_address());
  const auto& api = *v1::Query::descriptor()->file()->service(0);
  for (int i = 0; i < api.method_count(); ++i) {
    const std::string& method = api.method(i)->name();
    SCOPED_TRACE(method);
    for (const char* wrong :
         {"", "Bearer", "s3cret-a", "Bearer s3cret", "Bearer s3cret-as3cret-a"}) {
      EXPECT_EQ(CodeOf(channel, method, wrong), Code::kUnauthenticated) << wrong;
    }
    if (method == "Watch") continue;  // it would not end
    const auto let_in = Not(testing::AnyOf(Code::kUnauthenticated, Code::kPermissionDenied));
    EXPECT_THAT(CodeOf(channel, method, "bearer s3cret-a"), let_in);
    if (method == "LoadModel" || method == "UnloadModel") {
      EXPECT_EQ(CodeOf(channel, method, "Bearer s3cret-r"), Code::kPermissionDenied);
    } else {
      EXPECT_THAT(CodeOf(channel, method, "Bearer s3cret-r"), let_in);
    }
  }
  EXPECT_EQ(RawCall(channel, "/grpc.health.v1.Health/Check", "").value(), "\x08\x01");
  channel.reset();  // the server would give an open connection some seconds
  EXPECT_EQ(server.End(SIGTERM), 0);
  EXPECT_THAT(absl::StrJoin(server.log(), ""),
              testing::AllOf(HasSubstr("denied"), Not(HasSubstr("s3cret"))));
}

TEST(DaemonAccess, OneTokenAloneGuardsAllOrOnlyChanges) {
  using server::Access;
  const Scratch scratch;
  const std::string path = scratch.Write("token", "s3cret");
  const Access all = Access::Load({.token = path}).value();
  EXPECT_TRUE(all.authenticates());
  EXPECT_EQ(all.Check("Bearer s3cret", Access::Need::kChange), absl::OkStatus());
  EXPECT_EQ(all.Check("Bearer ", Access::Need::kChange).code(), Code::kUnauthenticated);
  const Access changes = Access::Load({.admin_token = path}).value();
  EXPECT_FALSE(changes.authenticates());
  EXPECT_EQ(changes.Check("", Access::Need::kRead), absl::OkStatus());
  EXPECT_EQ(changes.Check("Bearer ", Access::Need::kChange).code(), Code::kUnauthenticated);
}

TEST(DaemonAccess, BadSetUpIsRefusedAtStart) {
  const Scratch scratch;
  const std::string token = scratch.Write("token", "s3cret");
  ExpectRefusedAtStart({"--listen", "0.0.0.0:0"}, "--token-file");
  ExpectRefusedAtStart({"--http", "[::]:0", "--admin-token-file", token}, "--http [::]:0 is not");
  ExpectRefusedAtStart({"--token-file", "s3cret"}, "No such file");
  ExpectRefusedAtStart({"--token-file", ""}, "the path is empty");
  ExpectRefusedAtStart({"--token-file", scratch.Write("blank", "\n")}, "one token");
  ExpectRefusedAtStart({"--token-file", scratch.Write("two", "s3cret\ns3cret\n")}, "one token");
  ExpectRefusedAtStart({"--token-file", token, "--admin-token-file", token}, "the same token");
  ExpectRefusedAtStart({"--tls-key", token}, "go together");
  ExpectRefusedAtStart({"--tls-client-ca", token}, "needs --tls-cert");
  ExpectRefusedAtStart({"--tls-cert", token, "--tls-key", token}, "does not hold a certificate");
  ServerProcess unguarded({{"--token-file", token}, {"BRACKET_ADMIN_TOKEN_FILE="}});
  EXPECT_EQ(unguarded.grpc_address(), "");
  EXPECT_EQ(unguarded.End(0), 2);
  ServerProcess unset({{"--listen", "0.0.0.0:0"}, {"BRACKET_ALLOW_UNAUTHENTICATED=false"}});
  EXPECT_EQ(unset.grpc_address(), "");
}

TEST(DaemonAccess, TlsAndMutualTls) {
  const Scratch scratch;
  const std::string stem = scratch.folder() + "/";
  for (const std::string name : {"server", "friend", "stranger"}) {
    const std::string command = absl::Substitute(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=$1 "
        "-addext subjectAltName=IP:127.0.0.1 -keyout '$0$1.key' -out '$0$1.pem' 2>/dev/null",
        stem, name);
    ASSERT_EQ(std::system(command.c_str()), 0);
  }
  const auto read = [&](const std::string& name) {
    return std::string(FileBytes::Read(stem + name).value().view());
  };
  const auto call_as = [&](const ServerProcess& server, const std::string& name) {
    const grpc::SslCredentialsOptions options{read("server.pem"),
                                              name.empty() ? "" : read(name + ".key"),
                                              name.empty() ? "" : read(name + ".pem")};
    return CodeOf(ChannelTo(server.grpc_address(), grpc::SslCredentials(options)), "GetStatus");
  };
  ExpectRefusedAtStart({"--tls-cert", stem + "server.pem", "--tls-key", stem + "friend.key"},
                       "the key of --tls-cert");
  Options options = {"--tls-cert", stem + "server.pem", "--tls-key", stem + "server.key"};
  const ServerProcess tls({options});
  EXPECT_EQ(call_as(tls, ""), Code::kOk);
  EXPECT_EQ(CodeOf(ChannelTo(tls.grpc_address()), "GetStatus"), Code::kUnavailable);

  options.insert(options.end(), {"--tls-client-ca", stem + "friend.pem"});
  const ServerProcess mutual({options});
  EXPECT_EQ(call_as(mutual, "friend"), Code::kOk);
  EXPECT_EQ(call_as(mutual, "stranger"), Code::kUnavailable);
  EXPECT_EQ(call_as(mutual, ""), Code::kUnavailable);
}

TEST(DaemonWatching, EachQueryAndChangeIsOneJsonLineAndIsCounted) {
  ServerProcess server({});
  auto stub = server.Connect();
  const std::string name = "a \"b\" \\ é {}";
  const std::string forged = "x\"}\n{\"event\":\"model\x1b";
  const auto loaded = UploadFile(*stub, name, WriteUai(SpinGlass(3)));
  EXPECT_EQ(loaded.value().storage(), v1::STORAGE_MEMORY_ONLY);
  EXPECT_THAT(loaded->warnings(), testing::ElementsAre(HasSubstr("memory only")));
  EXPECT_FALSE(UploadFile(*stub, "bad", "\xff\xfe").ok());
  for (int i = 0; i < 2; ++i) EXPECT_EQ(AskZ(*stub, name), absl::OkStatus());
  EXPECT_EQ(AskZ(*stub, forged).code(), Code::kNotFound);

  const httplib::Result metrics = httplib::Client(server.http_address()).Get("/metrics");
  ASSERT_TRUE(metrics);
  for (const char* line :
       {R"(bracket_queries_total{call="solve",outcome="solved",task="pr"} 2)",
        R"(bracket_queries_total{call="solve",outcome="not_found",task="pr"} 1)",
        R"(bracket_model_changes_total{change="load",outcome="ok"} 1)",
        "bracket_first_bound_seconds_count 2", "bracket_solve_seconds_count 2",
        "bracket_queue_seconds_count 2", "bracket_queue_depth 0", "bracket_models 1"}) {
    EXPECT_THAT(metrics->body, HasSubstr("\n" + std::string(line) + "\n"));
  }

  stub.reset();
  EXPECT_EQ(server.End(SIGTERM), 0);
  std::vector<std::string> events;
  for (const std::string& line : server.log()) {
    if (line.starts_with("bracketd: serving")) continue;
    google::protobuf::Struct json;
    ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(line, &json).ok()) << line;
    const auto field = [&](const char* key) {
      return (*json.mutable_fields())[key].string_value();
    };
    events.push_back(field("event") + "|" + field("outcome") + "|" + field("model"));
  }
  EXPECT_THAT(events, testing::ElementsAre("model|ok|" + name, "model|invalid_argument|bad",
                                           "query|solved|" + name, "query|solved|" + name,
                                           "query|not_found|" + forged, "shutdown||"));
}

TEST(DaemonWatching, StalledLogReaderBlocksNeitherCallsNorTheExit) {
  ServerProcess server({.read_log = false});
  auto stub = server.Connect();
  // Far more than a pipe holds.
  for (int i = 0; i < 300; ++i)
    ASSERT_EQ(AskZ(*stub, std::string(600, '"')).code(), Code::kNotFound);
  stub.reset();
  EXPECT_EQ(server.End(SIGTERM), 0);
}

TEST(DaemonEnding, SigtermSendsRunningAndQueuedQueriesTheirLastAnswers) {
  ServerProcess server({{"--workers", "1", "--memory", "256M"}});
  auto stub = server.Connect();
  ASSERT_EQ(UploadFile(*stub, "hard", WriteUai(HardModel())).status(), absl::OkStatus());
  std::vector<grpc::ClientContext> contexts(7);
  std::vector<std::unique_ptr<grpc::ClientReader<v1::Update>>> streams;
  v1::Update update;
  for (grpc::ClientContext& context : contexts) {
    streams.push_back(stub->StreamSolve(&context, MakeQuery("hard", v1::TASK_PR)));
    ASSERT_TRUE(streams.back()->Read(&update));
  }
  kill(server.pid(), SIGTERM);
  for (const auto& stream : streams) {
    while (stream->Read(&update)) continue;
    EXPECT_EQ(FromGrpc(stream->Finish()), absl::OkStatus());
    EXPECT_EQ(update.outcome(), v1::OUTCOME_STOPPED);
    EXPECT_EQ(update.stop_reason(), v1::STOP_REASON_CANCELLED);
  }
  streams.clear();
  contexts.clear();
  stub.reset();
  EXPECT_EQ(server.End(0), 0);
}

}  // namespace
}  // namespace bracket::test
