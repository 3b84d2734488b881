#include <gmock/gmock.h>
#include <google/protobuf/util/json_util.h>
#include <httplib.h>

#include <cstdlib>
#include <list>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/io/uai.h"
#include "server/http/http_server.h"
#include "server/http/listener.h"
#include "tests/client/process.h"
#include "tests/server/status_matcher.h"
#include "tests/server/test_server.h"

namespace bracket::test {
namespace {

using server::HttpServer;
using testing::HasSubstr;

constexpr char kCoinFile[] = "MARKOV 1 2 1 1 0 2 1 3";  // Z is 4
constexpr char kCoinSum[] = R"({"model": "coin", "task": "TASK_PR"})";
constexpr char kEndlessSum[] =
    R"({"model": "hard", "task": "TASK_PR", "limits": {"time": "999s"}})";

template <typename Message>
Message FromJson(const std::string& json) {
  Message message;
  EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(json, &message).ok()) << json;
  return message;
}

// The updates in a stream of events.
std::vector<v1::Update> UpdatesIn(const std::string& events) {
  std::vector<v1::Update> updates;
  for (const absl::string_view line : absl::StrSplit(events, '\n')) {
    if (absl::StartsWith(line, R"(data: {"query_id")"))
      updates.push_back(FromJson<v1::Update>(std::string(line.substr(6))));
  }
  return updates;
}

// A connection that sends `text` as it is, and reads only when asked.
class RawConnection {
 public:
  RawConnection(int port, const std::string& text) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
    send(socket_, text.data(), text.size(), MSG_NOSIGNAL);
  }
  ~RawConnection() { close(socket_); }

  // All that has come, once it holds `wanted` or the server has closed.
  const std::string& ReadUntil(const std::string& wanted = "no reply has this") {
    std::array<char, 4096> part;
    for (ssize_t size = 0; received_.find(wanted) == std::string::npos &&
                           (size = recv(socket_, part.data(), part.size(), 0)) > 0;) {
      received_.append(part.data(), size);
    }
    return received_;
  }

 private:
  const int socket_;
  std::string received_;
};

std::string RawRequest(const std::string& line, const std::string& body = "",
                       const std::string& headers = "") {
  return line + " HTTP/1.1\r\nHost: localhost\r\n" + headers +
         "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

struct HttpSite {
  explicit HttpSite(const HttpServer::Options& options = {},
                    const server::Access::Files& files = {})
      : http(HttpServer::Start(service, server::Access::Load(files).value(), options).value()) {
    Load("coin", kCoinFile);
    client.set_read_timeout(120);
  }
  ~HttpSite() { service.Shutdown(); }

  void Load(const std::string& name, const std::string& text) {
    v1::LoadModelRequest header;
    header.set_name(name);
    service.LoadModel(header, text).value();
  }
  httplib::Response Get(const std::string& path, const httplib::Headers& headers = {}) {
    return ResponseOf(client.Get(path, headers));
  }
  httplib::Response Post(const std::string& call, const std::string& body = "",
                         const httplib::Headers& headers = {}) {
    return ResponseOf(client.Post("/api/" + call, headers, body, "text/plain"));
  }
  static httplib::Response ResponseOf(const httplib::Result& result) {
    return result ? *result : httplib::Response();
  }
  int model_count() const { return service.GetStatus().model_count(); }

  server::Service service{{.memory_bytes = 256 << 20, .threads = 1, .workers = 2}};
  std::unique_ptr<HttpServer> http;
  httplib::Client client{"127.0.0.1", http->port()};
};

MATCHER_P2(Replies, status, text, "") {
  *result_listener << arg.status << " " << arg.body.substr(0, 300);
  return arg.status == status && arg.body.find(text) != std::string::npos;
}

template <typename Condition>
void AwaitHttp(const Condition& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

TEST(Http, ServesThePageUnderAStrictPolicy) {
  HttpSite site;
  const httplib::Response page = site.Get("/", {{"Range", "bytes=0-1,999999-"}});
  EXPECT_THAT(page, Replies(200, "</html>"));
  EXPECT_THAT(page.get_header_value("Content-Security-Policy"),
              testing::AllOf(HasSubstr("default-src 'none'"), HasSubstr("frame-ancestors 'none'")));
  EXPECT_THAT(site.Get("/chart.min.js"), Replies(200, "Chart.js v3"));
  EXPECT_THAT(site.Get("/../CMakeLists.txt"), Replies(404, "NOT_FOUND"));
  EXPECT_THAT(site.Get("/%FF"), Replies(404, "there is nothing at"));
  EXPECT_THAT(site.Get("/api/UnloadModel?name=coin"), Replies(400, "takes POST"));
}

TEST(Http, LoadsAnswersAndUnloads) {
  HttpSite site;
  EXPECT_THAT(site.Post("LoadModel?name=a%20%C3%A9&file_name=a.uai", kCoinFile),
              Replies(200, "a é"));
  EXPECT_THAT(site.Post("LoadModel?name=coin", std::string(8 << 20, ' ')), Replies(409, "coin"));
  EXPECT_THAT(site.Post("LoadModel?name=coin&replace=true", kCoinFile), Replies(200, "coin"));
  EXPECT_NEAR(FromJson<v1::Update>(site.Post("Solve", kCoinSum).body).log_upper(), log(4), 1e-9);
  EXPECT_EQ(UpdatesIn(site.Post("StreamSolve", kCoinSum).body).back().outcome(),
            v1::OUTCOME_SOLVED);
  EXPECT_THAT(site.Post("UnloadModel", R"({"name": "coin"})"), Replies(200, "{}"));
  EXPECT_EQ(FromJson<v1::ListModelsResponse>(site.Post("ListModels").body).models_size(), 1);
  EXPECT_THAT(site.Post("Solve", kCoinSum), Replies(404, "coin"));
  EXPECT_THAT(site.Post("StreamSolve", kCoinSum), Replies(200, "event: failure\ndata: {"));
}

TEST(Http, RefusesBadInputWithItsCause) {
  HttpSite site;
  EXPECT_THAT(site.Post("Solve", R"({"modle": "coin"})"), Replies(400, "modle"));
  EXPECT_THAT(site.Post("Solve", "\xFF{"), Replies(400, "this is no Query"));
  EXPECT_THAT(site.Post("Solve", std::string(40 << 20, ' ')), Replies(429, "the request"));
  EXPECT_THAT(site.Post("LoadModel?name=%FF", kCoinFile), Replies(400, "UTF-8"));
  EXPECT_THAT(site.Post("LoadModel?name=b&file_name=b.uai", "MARKOV x"), Replies(400, "b.uai"));
  EXPECT_THAT(site.Get("/events?include_finished=perhaps"), Replies(400, "perhaps"));
  EXPECT_THAT(site.Get("/events?query_id=none"), Replies(404, "none"));
  std::string long_head;
  while (long_head.size() < 100'000) long_head += "Filler: 0123456789\r\n";
  EXPECT_THAT(RawConnection(site.http->port(), RawRequest("GET /", "", long_head)).ReadUntil(),
              testing::StartsWith("HTTP/1.1 400"));
}

TEST(Http, AnUploadThatIsCutShortLoadsNothing) {
  HttpSite site;
  // It is a model even without its last byte.
  const std::string whole =
      RawRequest("POST /api/LoadModel?name=cut", std::string(1 << 16, ' ') + kCoinFile + "5");
  const int64_t used = site.service.memory().budget()->used();
  {
    const RawConnection upload(site.http->port(), whole.substr(0, whole.size() - 1));
    AwaitHttp([&] { return site.service.memory().budget()->used() > used; });
  }
  site.http.reset();
  EXPECT_EQ(site.model_count(), 1);
  EXPECT_EQ(site.service.memory().budget()->used(), used);
}

TEST(Http, StreamsEventsUntilShutdownGivesTheLastUpdate) {
  HttpSite site;
  site.Load("hard", WriteUai(HardModel()));
  RawConnection watcher(site.http->port(), RawRequest("GET /events?model=hard"));
  EXPECT_THAT(watcher.ReadUntil("\r\n\r\n"), HasSubstr("text/event-stream"));
  site.Post("Solve", kCoinSum);
  RawConnection solver(site.http->port(), RawRequest("POST /api/StreamSolve", kEndlessSum));
  watcher.ReadUntil("OUTCOME_RUNNING");
  EXPECT_THAT(site.Get("/healthz"), Replies(200, "ok"));
  site.service.Shutdown();
  EXPECT_THAT(site.Get("/healthz"), Replies(503, "not serving"));
  EXPECT_THAT(watcher.ReadUntil(), HasSubstr("shutting down"));
  const std::vector<v1::Update> watched = UpdatesIn(watcher.ReadUntil());
  EXPECT_THAT(watched, testing::Each(testing::Property(&v1::Update::model, "hard")));
  EXPECT_EQ(watched.back().outcome(), v1::OUTCOME_STOPPED);
  EXPECT_EQ(watched.back().log_upper(), UpdatesIn(solver.ReadUntil()).back().log_upper());
}

TEST(Http, WatchersQueriesAndSilentClientsLeaveRoomForShortCalls) {
  HttpSite site;
  site.Load("hard", WriteUai(SpinGlass(20)));
  const int port = site.http->port();
  std::list<RawConnection> clients;
  for (int i = 0; i < site.service.watch_hub().options().most_watchers; ++i)
    clients.emplace_back(port, RawRequest("GET /events?model=none")).ReadUntil("200 OK");
  EXPECT_THAT(site.Get("/events"), Replies(503, "watchers"));
  for (int i = 0; i < HttpServer::kMostLastingCalls; ++i)
    clients.emplace_back(port, RawRequest("POST /api/StreamSolve", kEndlessSum)).ReadUntil("data:");
  EXPECT_THAT(site.Post("Solve", kCoinSum), Replies(503, "queries and uploads"));
  while (clients.size() < server::http::Listener::kMostConnections) clients.emplace_back(port, "");
  EXPECT_THAT(site.Get("/healthz"), Replies(200, "ok"));
  EXPECT_THAT(site.Post("ListModels"), Replies(200, "coin"));

  // Disconnecting cancels the queries, and frees every place.
  clients.clear();
  AwaitHttp([&] { return site.service.watch_hub().watcher_count() == 0; });
  AwaitHttp([&] { return site.service.active_jobs() == 0; });
  AwaitHttp([&] { return site.Post("Solve", kCoinSum).status == 200; });
}

TEST(HttpSites, HostMustBeAnAddressOrAKnownName) {
  HttpSite site({.allowed_hosts = {"Proxy.Example:443"}});
  for (const char* host :
       {"localhost:9000", "127.0.0.1", "[::1]:80", "10.0.0.7:1", "proxy.example"})
    EXPECT_EQ(site.Get("/metrics", {{"Host", host}}).status, 200) << host;
  for (const char* host : {"other.example", "localhost.example", "127.0.0.1.example:8080"}) {
    EXPECT_THAT(site.Get("/", {{"Host", host}}), Replies(403, "--allow-host"));
    EXPECT_EQ(site.Get("/healthz", {{"Host", host}}).status, 200);
  }
}

TEST(HttpSites, OtherSitesCanNeitherReadNorAct) {
  HttpSite site({.allowed_origins = {"HTTPS://Board.Example:443/"}});
  const std::string unload = R"({"name": "coin"})";
  for (const char* origin : {"https://other.example", "null", "http://127.0.0.1:1",
                             "http://board.example", "https://board.example.org"}) {
    const httplib::Response refused = site.Post("UnloadModel", unload, {{"Origin", origin}});
    EXPECT_THAT(refused, Replies(403, "--allow-origin"));
    EXPECT_FALSE(refused.has_header("Access-Control-Allow-Origin"));
  }
  EXPECT_EQ(site.Get("/events", {{"Sec-Fetch-Site", "cross-site"}}).status, 403);
  EXPECT_EQ(site.Get("/", {{"Sec-Fetch-Site", "cross-site"}}).status, 200);
  // The body of a refused request must not be taken for a request.
  RawConnection(site.http->port(), RawRequest("POST /", RawRequest("POST /api/UnloadModel", unload),
                                              "Origin: https://other.example\r\n"))
      .ReadUntil();
  EXPECT_EQ(site.model_count(), 1);

  const httplib::Headers own = {
      {"Origin", "http://127.0.0.1:" + std::to_string(site.http->port())}};
  EXPECT_EQ(site.Post("GetStatus", "", own).status, 200);
  const httplib::Headers listed = {{"Origin", "https://board.example"}};
  EXPECT_EQ(site.Post("GetStatus", "", listed).get_header_value("Access-Control-Allow-Origin"),
            "https://board.example");
  EXPECT_THAT(
      site.client.Options("/events", listed)->get_header_value("Access-Control-Allow-Headers"),
      HasSubstr("Authorization"));
}

TEST(HttpSites, ABadListEntryIsRefusedAtStart) {
  server::Service service({});
  for (const char* origin : {"*", "board.example", "https://board.example/page", "null"}) {
    EXPECT_THAT(HttpServer::Start(service, {}, {.allowed_origins = {origin}}).status(),
                Invalid("--allow-origin"));
  }
  EXPECT_THAT(HttpServer::Start(service, {}, {.allowed_hosts = {"http://a"}}).status(),
              Invalid("--allow-host"));
}

TEST(HttpAccess, TokensGuardAllButHealthAndThePage) {
  const Scratch scratch;
  HttpSite site(
      {}, {.token = scratch.Write("a", "reader"), .admin_token = scratch.Write("b", "admin")});
  const httplib::Headers reader = {{"Authorization", "Bearer reader"}};
  EXPECT_EQ(site.Get("/healthz").status, 200);
  EXPECT_EQ(site.Get("/").status, 200);
  for (const char* path : {"/metrics", "/events"}) EXPECT_EQ(site.Get(path).status, 401) << path;
  for (const char* call :
       {"ListModels", "ListVariables", "DescribeModel", "CompileModel", "Solve", "GetBucketErrors",
        "StreamSolve", "StopQuery", "GetStatus", "LoadModel", "UnloadModel", "GetCliOptions"}) {
    EXPECT_EQ(site.Post(call, "", {{"Authorization", "Bearer guess"}}).status, 401) << call;
  }
  EXPECT_EQ(site.Post("Solve", kCoinSum, reader).status, 200);
  EXPECT_EQ(site.Post("UnloadModel", R"({"name": "coin"})", reader).status, 403);
  EXPECT_EQ(site.Post("LoadModel?name=new", kCoinFile, reader).status, 403);
  EXPECT_EQ(site.Post("LoadModel?name=new", kCoinFile, {{"Authorization", "Bearer admin"}}).status,
            200);
}

TEST(HttpAccess, MutualTlsAdmitsOnlyAProbeWithoutACertificate) {
  const Scratch scratch;
  const std::string stem = scratch.folder() + "/";
  for (const char* name : {"server", "friend", "stranger"}) {
    const std::string command = absl::StrCat(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -addext ",
        "subjectAltName=IP:127.0.0.1 -subj /CN=", name, " -keyout '", stem, name, ".key' -out '",
        stem, name, ".pem' 2>/dev/null");
    ASSERT_EQ(std::system(command.c_str()), 0);
  }
  HttpSite site({}, {stem + "server.pem", stem + "server.key", stem + "friend.pem"});
  const auto status_as = [&](const std::string& name, const char* path) {
    httplib::SSLClient client("127.0.0.1", site.http->port(),
                              name.empty() ? "" : stem + name + ".pem",
                              name.empty() ? "" : stem + name + ".key");
    client.set_ca_cert_path(stem + "server.pem");
    return HttpSite::ResponseOf(client.Get(path)).status;
  };
  EXPECT_EQ(status_as("friend", "/chart.min.js"), 200);
  EXPECT_EQ(status_as("", "/healthz"), 200);
  EXPECT_EQ(status_as("", "/"), 401);
  EXPECT_EQ(status_as("", "/metrics"), 401);
  EXPECT_EQ(status_as("stranger", "/metrics"), -1);
  EXPECT_EQ(site.Get("/metrics").status, -1);  // in plain text
}

}  // namespace
}  // namespace bracket::test
