// The memory budget, and the calls that have to go on when a server is full.

#include <gmock/gmock.h>

#include <filesystem>
#include <future>

#include "lib/io/compression.h"
#include "lib/io/uai.h"
#include "lib/runtime/kept.h"
#include "tests/client/process.h"
#include "tests/server/server_process.h"
#include "tests/server/status_matcher.h"
#include "tests/server/test_server.h"

namespace bracket::test {
namespace {

using absl::StatusCode;

// What a large query would hold: all that it can.
Reservation Crowd(const TestServer& server) {
  const auto& budget = server.service.memory().budget();
  return Reservation::Make(budget, static_cast<double>(budget->available())).value();
}

v1::Query NamedQuery(const std::string& model, v1::Algorithm algorithm, int ibound = 0) {
  v1::Query query = MakeQuery(model, v1::TASK_MPE);
  query.mutable_settings()->set_algorithm(algorithm);
  if (ibound > 0) query.mutable_settings()->set_ibound(ibound);
  return query;
}

TEST(Budget, TablesOfAnyModelAreEvictedLeastRecentlyUsedFirst) {
  TestServer server({.memory_bytes = 64 << 20, .threads = 1});
  const auto use = [&](const char* name) {
    server.client->Solve(NamedQuery(name, v1::ALGORITHM_MBE_MM, 12)).value();
  };
  const auto kept = [&](const char* name) {
    return server.client->DescribeModel(name, {}).value().heuristics_size();
  };
  for (const char* name : {"a", "b", "c"}) server.Load(name, SpinGlass(12));
  for (const char* name : {"a", "b", "c", "a"}) use(name);
  const auto& budget = server.service.memory().budget();
  EXPECT_EQ(budget->shelf()->counts().hits, 1);
  Reservation::Force(budget, budget->limit() - budget->used() + (256 << 10));
  EXPECT_EQ(std::vector({kept("a"), kept("b"), kept("c")}), std::vector({1, 0, 1}));
  use("b");
  EXPECT_EQ(kept("b"), 1);

  for (const char* name : {"a", "b", "c"})
    EXPECT_EQ(server.service.UnloadModel(name), absl::OkStatus());
  server.grpc.reset();
  EXPECT_EQ(budget->used(), 0);
}

TEST(Budget, WhatIsCrowdedOutIsUnavailableAndWhatNeverFitsIsExhausted) {
  TestServer server({.memory_bytes = 128 << 20, .threads = 1});
  server.Load("small", SpinGlass(3));
  server.Load("medium", SpinGlass(8));
  server.Load("hard", HardModel());
  const v1::Query medium = NamedQuery("medium", v1::ALGORITHM_BE);
  const std::string padded = WriteUai(SpinGlass(3)) + std::string(8 << 20, ' ');
  const auto stub = v1::InferenceService::NewStub(ChannelTo(server.Address()));
  {
    const Reservation crowd = Crowd(server);
    EXPECT_THAT(server.service.Solve(medium, {}).status(), Fails(StatusCode::kUnavailable, "busy"));
    EXPECT_THAT(UploadFile(*stub, "padded", padded).status(),
                Fails(StatusCode::kUnavailable, "busy"));
    EXPECT_EQ(server.client->Solve(MakeQuery("small", v1::TASK_MAR)).value().outcome(),
              v1::OUTCOME_SOLVED);
  }
  EXPECT_EQ(server.service.Solve(NamedQuery("hard", v1::ALGORITHM_BE), {}).status().code(),
            StatusCode::kResourceExhausted);
  EXPECT_EQ(server.service.Solve(medium, {}).value().outcome(), v1::OUTCOME_SOLVED);
  EXPECT_EQ(UploadFile(*stub, "padded", padded).status(), absl::OkStatus());
}

TEST(Budget, ModelsCountAndCannotTakeItAll) {
  TestServer server({.memory_bytes = 16 << 20, .threads = 1});
  const std::string text = WriteUai(HardModel());
  int count = 0;
  absl::Status status;
  while (status.ok() && count < 1000)
    status = server.Upload(std::to_string(count++), text).status();
  EXPECT_EQ(status.code(), StatusCode::kResourceExhausted) << status;
  EXPECT_THAT(server.service.GetStatus().model_bytes(),
              testing::AllOf(testing::Gt(10 << 20), testing::Le(12 << 20)));
  EXPECT_EQ(server.service.UnloadModel("0"), absl::OkStatus());
  EXPECT_EQ(server.Upload("again", text).status(), absl::OkStatus());
}

TEST(Budget, CompressedFileGetsWhatItNeedsUpToTheLimit) {
  TestServer server({.memory_bytes = 16 << 20});
  const auto upload = [&](int spaces) {
    const std::string text = "MARKOV 1 2 0" + std::string(spaces, ' ');
    return server.Upload("m", Compress(text, Compression::kGzip).value(), true).status();
  };
  EXPECT_EQ(upload(2 << 20), absl::OkStatus());
  EXPECT_EQ(upload(17 << 20).code(), StatusCode::kResourceExhausted);
}

TEST(Budget, FollowsTheTightestLimitOfEitherKindOfControlGroup) {
  const auto limits_in = [](const std::vector<std::pair<std::string, std::string>>& files) {
    const Scratch root;
    for (const auto& [path, text] : files) {
      std::filesystem::create_directories(
          std::filesystem::path(root.folder() + "/" + path).parent_path());
      root.Write(path, text);
    }
    const server::ContainerLimits limits = server::ReadContainerLimits(root.folder());
    return std::pair(limits.memory_bytes.value_or(0), limits.cores.value_or(0));
  };
  EXPECT_THAT(limits_in({{"proc/self/cgroup", "0::/pods/one\n"},
                         {"sys/fs/cgroup/pods/memory.max", "4096\n"},
                         {"sys/fs/cgroup/pods/cpu.max", "max 100000\n"},
                         {"sys/fs/cgroup/pods/one/memory.max", "max\n"},
                         {"sys/fs/cgroup/pods/one/cpu.max", "150000 100000\n"}}),
              testing::Pair(4096, 1.5));
  EXPECT_THAT(limits_in({{"proc/self/cgroup", "4:memory:/host/path\n2:cpu,cpuacct:/\n0::/\n"},
                         {"sys/fs/cgroup/memory/memory.limit_in_bytes", "8192\n"},
                         {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                         {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
              testing::Pair(8192, 0));
  EXPECT_THAT(limits_in({}), testing::Pair(0, 0));
}

class FullServer : public testing::Test {
 protected:
  FullServer() {
    server.Load("hard", HardModel());
    server.Load("small", SpinGlass(3));
    running = StartHardQuery();
    server.AwaitJobs(1);
  }
  ~FullServer() override { server.service.Shutdown(); }

  std::future<absl::StatusOr<v1::Update>> StartHardQuery() {
    return std::async(std::launch::async,
                      [this] { return server.service.Solve(MakeQuery("hard", v1::TASK_PR), {}); });
  }

  TestServer server{{.memory_bytes = 256 << 20, .threads = 1, .workers = 1, .queue_length = 1}};
  std::future<absl::StatusOr<v1::Update>> running;
};

TEST_F(FullServer, AnswersAShortQuery) {
  EXPECT_EQ(server.service.Solve(NamedQuery("small", v1::ALGORITHM_BE), {}).value().outcome(),
            v1::OUTCOME_SOLVED);
}

TEST_F(FullServer, QueryThatGaveWayKeepsItsBoundsAndStreamsOnLater) {
  const std::string id = [&] {
    std::string first;
    const auto note = [&](const v1::Update& update) { return first = update.query_id(), false; };
    server.service.Watch({}, {}, note).IgnoreError();
    return first;
  }();
  // The trial's bounds come first. Its end silences the stream, which the poll of `gone` outlasts.
  const Clock::time_point start = Clock::now();
  const server::Caller caller{.gone = [&] {
    if (SecondsSince(start) > 1.3) server.service.StopQuery(id).IgnoreError();
    return false;
  }};
  v1::Update before;
  before.set_log_upper(kInfinity);
  const auto last =
      server.service.Solve(MakeQuery("hard", v1::TASK_PR), caller, [&](const v1::Update& update) {
        EXPECT_LE(update.log_upper(), before.log_upper());
        before = update;
        if (running.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
          server.service.StopQuery(update.query_id()).IgnoreError();
      });
  EXPECT_EQ(last.value().stop_reason(), v1::STOP_REASON_CANCELLED);
  EXPECT_LE(last->log_upper(), before.log_upper());
}

TEST_F(FullServer, BatchThatWasLetInOutlastsAFullQueueAndIsWatchedAsOneQuery) {
  v1::BatchRequest first;
  *first.mutable_query() = MakeQuery("small", v1::TASK_PR);
  first.add_columns("0");
  std::future<absl::StatusOr<v1::Update>> queued;
  int requests = 0;
  const auto read = [&](v1::BatchRequest& request) {
    if (requests == 0) request = first;
    if (requests == 1) {
      queued = StartHardQuery();
      server.AwaitJobs(2);
    }
    request.add_cases()->add_states(std::to_string(requests));
    return ++requests <= 3;
  };
  std::vector<v1::Outcome> outcomes;
  const auto write = [&](const v1::BatchResponse& response) {
    for (const v1::Update& update : response.updates()) outcomes.push_back(update.outcome());
    return true;
  };
  EXPECT_EQ(server.service.SolveBatch(read, write, {}), absl::OkStatus());
  EXPECT_THAT(outcomes,
              testing::ElementsAre(v1::OUTCOME_SOLVED, v1::OUTCOME_SOLVED, v1::OUTCOME_FAILED));
  requests = 0;
  EXPECT_THAT(server.service.SolveBatch(read, write, {}), Fails(StatusCode::kUnavailable, "busy"));

  const v1::ServerStatus status = server.service.GetStatus();
  EXPECT_EQ(std::vector<int64_t>(
                {status.running_count(), status.queued_count(), status.answered_count()}),
            std::vector<int64_t>({1, 1, 3}));
  v1::WatchRequest request;
  request.set_model("small");
  request.set_include_finished(true);
  v1::Update last;
  server.service
      .Watch(
          request, {},
          [&](const v1::Update& update) { return (last = update).outcome() != v1::OUTCOME_SOLVED; })
      .IgnoreError();
  EXPECT_EQ(last.method(), "batch: 3 cases");
  server.service.Shutdown();
}

}  // namespace
}  // namespace bracket::test
