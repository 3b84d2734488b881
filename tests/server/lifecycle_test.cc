// How queries end. Each long query here would outlast the test's timeout if nothing ended it.

#include <gmock/gmock.h>

#include <cmath>
#include <future>

#include "server/errors.h"
#include "tests/server/status_matcher.h"
#include "tests/server/test_server.h"

namespace bracket::test {
namespace {

using Result = absl::StatusOr<v1::Update>;

class Lifecycle : public testing::Test {
 protected:
  Lifecycle() {
    server.Load("hard", HardModel());
    server.Load("small", SpinGlass(3));
  }

  std::future<Result> StartLongQuery(const CallOptions& options = {}) {
    return std::async(std::launch::async,
                      [this, options] { return server.client->Solve(long_query, options); });
  }

  TestServer server{{.memory_bytes = 256 << 20, .threads = 2, .workers = 2, .queue_length = 1}};
  const v1::Query long_query = MakeQuery("hard", v1::TASK_MAR);
  std::stop_source source;
};

void ExpectStopped(const Result& last, v1::StopReason reason) {
  ASSERT_EQ(last.status(), absl::OkStatus());
  EXPECT_EQ(last->outcome(), v1::OUTCOME_STOPPED);
  EXPECT_EQ(last->stop_reason(), reason);
  EXPECT_LE(last->log_lower(), last->log_upper());
  EXPECT_EQ(last->marginals_size(), HardModel().variable_count());
}

TEST_F(Lifecycle, TimeLimitIsAnAnswer) {
  for (const double seconds : {0.0, 0.1}) {
    ExpectStopped(server.client->Solve(MakeQuery("hard", v1::TASK_MAR, seconds)),
                  v1::STOP_REASON_TIME);
  }
}

TEST_F(Lifecycle, GapIsAnAnswer) {
  v1::Query query = long_query;
  query.mutable_limits()->set_gap_nats(1e5);
  ExpectStopped(server.client->Solve(query), v1::STOP_REASON_GAP);
}

TEST_F(Lifecycle, ApproachingDeadlineIsAnAnswer) {
  ExpectStopped(server.client->Solve(long_query, {.timeout = std::chrono::seconds(4)}),
                v1::STOP_REASON_TIME);
}

TEST_F(Lifecycle, StopKeepsTheBoundsSoFar) {
  double upper = kInfinity;
  const Result last =
      server.client->Solve(long_query, {.stop = source.get_token()}, [&](const v1::Update& update) {
        if (std::isfinite(update.log_upper()) && source.request_stop()) upper = update.log_upper();
      });
  ExpectStopped(last, v1::STOP_REASON_CANCELLED);
  EXPECT_LE(last->log_upper(), upper);
  EXPECT_THAT(server.client->StopQuery(last->query_id(), {}),
              Fails(absl::StatusCode::kNotFound, last->query_id()));
}

TEST_F(Lifecycle, StopBeforeTheFirstUpdateIsNotLost) {
  source.request_stop();
  ExpectStopped(server.client->Solve(long_query, {.stop = source.get_token()}),
                v1::STOP_REASON_CANCELLED);
}

TEST_F(Lifecycle, CancellingAStreamFreesItsWorker) {
  const Result last = server.client->Solve(long_query, {.cancel = source.get_token()},
                                           [&](const v1::Update&) { source.request_stop(); });
  EXPECT_EQ(last.status().code(), absl::StatusCode::kCancelled);
  server.AwaitJobs(0);
}

TEST_F(Lifecycle, CancellingAUnaryCallFreesItsWorker) {
  std::future<Result> last = StartLongQuery({.cancel = source.get_token()});
  server.AwaitJobs(1);
  source.request_stop();
  EXPECT_EQ(last.get().status().code(), absl::StatusCode::kCancelled);
  server.AwaitJobs(0);
}

TEST_F(Lifecycle, SolveEndsWhileItsReaderIsStalled) {
  const v1::Query query = MakeQuery("hard", v1::TASK_MAR, 0.3);
  int stalls = 0;
  const auto stall = [&](const v1::Update&) {
    ++stalls;
    server.AwaitJobs(0);
  };
  // Without gRPC's buffers in between, the service's own send is what blocks.
  ExpectStopped(server.service.Solve(query, {}, stall), v1::STOP_REASON_TIME);
  EXPECT_EQ(stalls, 1);
  ExpectStopped(server.client->Solve(query, {}, stall), v1::STOP_REASON_TIME);
}

TEST_F(Lifecycle, UnloadLeavesARunningQueryWhole) {
  std::future<Result> last = StartLongQuery({.stop = source.get_token()});
  server.AwaitJobs(1);
  EXPECT_EQ(server.client->UnloadModel("hard", {}), absl::OkStatus());
  EXPECT_EQ(server.client->Solve(long_query).status().code(), absl::StatusCode::kNotFound);
  source.request_stop();
  ExpectStopped(last.get(), v1::STOP_REASON_CANCELLED);
}

TEST_F(Lifecycle, ShortQueryPassesALongOne) {
  std::future<Result> last = StartLongQuery({.stop = source.get_token()});
  server.AwaitJobs(1);
  EXPECT_EQ(server.client->Solve(MakeQuery("small", v1::TASK_PR)).value().outcome(),
            v1::OUTCOME_SOLVED);
  source.request_stop();
  ExpectStopped(last.get(), v1::STOP_REASON_CANCELLED);
}

TEST_F(Lifecycle, FullServerStillListsAndKeepsTimeLimits) {
  std::vector<std::future<Result>> queries;
  queries.push_back(StartLongQuery({.stop = source.get_token()}));
  queries.push_back(StartLongQuery({.stop = source.get_token()}));
  server.AwaitJobs(2);
  ExpectStopped(server.client->Solve(MakeQuery("hard", v1::TASK_MAR, 0.05)), v1::STOP_REASON_TIME);

  queries.push_back(StartLongQuery({.stop = source.get_token()}));
  server.AwaitJobs(3);
  EXPECT_THAT(server.client->Solve(long_query).status(),
              Fails(absl::StatusCode::kUnavailable, "busy"));
  EXPECT_EQ(server.client->ListModels({}).value().size(), 2);
  source.request_stop();
  for (std::future<Result>& last : queries) ExpectStopped(last.get(), v1::STOP_REASON_CANCELLED);
}

TEST_F(Lifecycle, ShutdownSendsLastAnswersAndRefusesNewQueries) {
  std::future<Result> last = StartLongQuery();
  server.AwaitJobs(1);
  server.grpc.reset();
  ExpectStopped(last.get(), v1::STOP_REASON_CANCELLED);
  EXPECT_THAT(server.service.Solve(long_query, {}).status(),
              Fails(absl::StatusCode::kUnavailable, "shutting down"));
}

TEST_F(Lifecycle, WatchersSeeHowEachQueryEnded) {
  const auto watcher = server.service.watch_hub().Subscribe({}).value();
  EXPECT_EQ(server.service.Solve(long_query, {.gone = [] { return true; }}).status().code(),
            absl::StatusCode::kCancelled);
  v1::Query too_large = MakeQuery("hard", v1::TASK_PR);
  too_large.mutable_settings()->set_algorithm(v1::ALGORITHM_BE);
  EXPECT_FALSE(server.client->Solve(too_large).ok());
  for (int i = 0; i < 2; ++i) server.client->Solve(MakeQuery("small", v1::TASK_PR)).value();
  server.service.Shutdown();

  std::vector<v1::Outcome> outcomes;
  const auto note = [&](const v1::Update& update) {
    if (update.outcome() != v1::OUTCOME_RUNNING) outcomes.push_back(update.outcome());
    EXPECT_EQ(update.model_digest().size(), 32);
    return true;
  };
  EXPECT_TRUE(absl::IsUnavailable(watcher->Follow([] { return false; }, note)));
  EXPECT_THAT(outcomes, testing::ElementsAre(v1::OUTCOME_STOPPED, v1::OUTCOME_FAILED,
                                             v1::OUTCOME_SOLVED, v1::OUTCOME_SOLVED));
}

TEST_F(Lifecycle, SinkThatRunsOutOfMemoryEndsItsSolve) {
  const Result last = server::CatchBadAlloc([&] {
    return server.service.Solve(long_query, {}, [](const v1::Update&) { throw std::bad_alloc(); });
  });
  EXPECT_EQ(last.status().code(), absl::StatusCode::kResourceExhausted);
  EXPECT_EQ(server.service.active_jobs(), 0);
}

}  // namespace
}  // namespace bracket::test
