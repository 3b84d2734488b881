// The client library against several bracketd processes.

#include <cmath>
#include <csignal>
#include <deque>
#include <set>
#include <thread>

#include "absl/strings/str_join.h"
#include "client/client.h"
#include "tests/client/programs.h"
#include "tests/server/status_matcher.h"

namespace bracket::test {
namespace {

using Code = absl::StatusCode;

v1::Query Question(const std::string& model, v1::Task task, int seconds = 3600) {
  v1::Query query;
  query.set_model(model);
  query.set_task(task);
  query.mutable_limits()->mutable_time()->set_seconds(seconds);
  query.mutable_limits()->set_threads(1);
  return query;
}

// Three servers with one models folder.
class ThreeReplicas : public testing::Test {
 protected:
  ThreeReplicas() {
    folder.Write("pair.uai", kPair);
    folder.Write("hard.uai", HardUai());
    Words addresses;
    for (int i = 0; i < 3; ++i) addresses.push_back(daemons.emplace_back(folder.folder()).grpc);
    addresses[1] = daemons[1].At("localhost");
    client = Client::Connect(absl::StrJoin(addresses, ", "));
  }

  std::unique_ptr<Client> Only(int replica) const {
    return Client::Connect(daemons[replica].grpc, {.retry_time = {}});
  }

  // The replica that has a query or has answered one.
  Daemon& Busy() {
    for (int i = 0;; i = (i + 1) % 3) {
      const auto status = Only(i)->GetStatus({}).at(0).status;
      if (status.ok() && status->running_count() + status->answered_count() > 0) return daemons[i];
    }
  }

  // Sends `signal` to the query's replica once it has shown details, and stops the query by its
  // first id once another has. Checks that no bound loosens.
  v1::Update SolveAcross(v1::Task task, int signal) {
    std::vector<v1::Update> shown;
    std::string first_id;
    const auto last = client->Solve(Question("hard", task), {}, [&](const v1::Update& update) {
      if (!shown.empty()) {
        EXPECT_GE(update.log_lower(), shown.back().log_lower());
        EXPECT_LE(update.log_upper(), shown.back().log_upper());
        EXPECT_GE(update.elapsed_seconds(), shown.back().elapsed_seconds());
      }
      shown.push_back(update);
      if (update.outcome() != v1::OUTCOME_RUNNING) return;
      if (first_id.empty() && update.marginals_size() + update.assignment_size() > 0) {
        first_id = update.query_id();
        details = update;
        Busy().process.Signal(signal);
      } else if (!first_id.empty() && update.query_id() != first_id) {
        EXPECT_EQ(client->StopQuery(first_id, {}), absl::OkStatus());
      }
    });
    EXPECT_NE(last.value().query_id(), first_id);
    return *last;
  }

  // The cases observe variable 0 in turn as 0 and 1. Their replica gets `signal` on the way.
  void ExpectWholeBatch(int signal) {
    constexpr int kCases = 5000;
    std::atomic<int> sent = 0;
    int answered = 0;
    const auto source = [&](Client::Cases& cases) {
      for (int i = 0; i < 100; ++i) {
        v1::Case& added = *cases.Add();
        added.set_row(sent++);
        added.add_states(std::to_string(added.row() % 2));
      }
      return sent < kCases;
    };
    const auto sink = [&](const Client::Updates& updates) {
      EXPECT_LE(sent - answered, 1000);
      for (const v1::Update& update : updates) {
        ASSERT_EQ(update.row(), answered++);
        ASSERT_EQ(update.outcome(), v1::OUTCOME_SOLVED);
        ASSERT_NEAR(update.log_estimate(), update.row() % 2 == 0 ? 0 : std::log(9), 1e-9);
        if (answered == 250) Busy().process.Signal(signal);
      }
    };
    EXPECT_EQ(client->SolveBatch(Question("pair", v1::TASK_PR), {"0"}, source, sink, {}),
              absl::OkStatus());
    EXPECT_EQ(answered, kCases);
  }

  Scratch folder;
  std::deque<Daemon> daemons;
  std::unique_ptr<Client> client;
  v1::Update details;
};

TEST_F(ThreeReplicas, KillingOneFailsNoQuery) {
  std::atomic<int> answered = 0;
  {
    std::vector<std::jthread> callers;
    for (const auto& on_update : {Client::UpdateCallback(), Client::UpdateCallback([](auto&) {})}) {
      callers.emplace_back([&, on_update] {
        for (int i = 0; i < 60; ++i) {
          const auto last = client->Solve(Question("pair", v1::TASK_PR), {}, on_update);
          ASSERT_EQ(last.status(), absl::OkStatus());
          EXPECT_NEAR(last->log_estimate(), std::log(10), 1e-9);
          if (++answered == 40) daemons[0].process.Signal(SIGKILL);
        }
      });
    }
  }
  const std::vector<ReplicaStatus> all = client->GetStatus({});
  ASSERT_EQ(all.size(), 3);
  EXPECT_THAT(all[0].status.status(), Fails(Code::kUnavailable, daemons[0].grpc));
  EXPECT_GT(all[1].status.value().answered_count(), 20);
  EXPECT_GT(all[2].status.value().answered_count(), 20);
  EXPECT_EQ(client->CheckHealth({}), absl::OkStatus());
}

TEST_F(ThreeReplicas, MarginalsOutliveAKill) {
  const v1::Update last = SolveAcross(v1::TASK_MAR, SIGKILL);
  ASSERT_EQ(last.marginals_size(), details.marginals_size());
  for (int i = 0; i < last.marginals_size(); ++i) {
    ASSERT_GE(last.marginals(i).lower(0), details.marginals(i).lower(0));
    ASSERT_LE(last.marginals(i).upper(0), details.marginals(i).upper(0));
  }
}

TEST_F(ThreeReplicas, AShutdownHandsTheQueryOver) {
  EXPECT_EQ(SolveAcross(v1::TASK_MAR, SIGTERM).stop_reason(), v1::STOP_REASON_CANCELLED);
}

TEST_F(ThreeReplicas, AQueryWithoutUpdatesIsHandedOverWithTheTimeLeft) {
  // Without the model no replica would ever be busy.
  ASSERT_EQ(client->ListVariables("hard", {}).status(), absl::OkStatus());
  const std::jthread stopper([&] { Busy().process.Signal(SIGTERM); });
  const v1::Update last = client->Solve(Question("hard", v1::TASK_PR, 1)).value();
  EXPECT_EQ(last.stop_reason(), v1::STOP_REASON_TIME);
}

TEST_F(ThreeReplicas, AnotherClientsStopEndsTheQuery) {
  const auto other =
      Client::Connect(daemons[2].grpc + "," + daemons[0].grpc + "," + daemons[1].grpc);
  std::set<std::string> ids;
  const auto last = client->Solve(Question("hard", v1::TASK_PR), {}, [&](const v1::Update& update) {
    if (ids.insert(update.query_id()).second) {
      EXPECT_EQ(other->StopQuery(update.query_id(), {}), absl::OkStatus());
    }
  });
  EXPECT_EQ(last.value().stop_reason(), v1::STOP_REASON_CANCELLED);
  EXPECT_EQ(ids.size(), 1);
  EXPECT_THAT(other->StopQuery("none", {}), Fails(Code::kNotFound, "none"));
}

TEST_F(ThreeReplicas, TheLastOneToShutDownGivesItsAnswer) {
  const auto last = client->Solve(Question("hard", v1::TASK_PR), {}, [&](const v1::Update&) {
    for (const Daemon& daemon : daemons) daemon.process.Signal(SIGTERM);
  });
  EXPECT_EQ(last.value().stop_reason(), v1::STOP_REASON_CANCELLED);
}

TEST_F(ThreeReplicas, ABatchResumesAfterAKill) { ExpectWholeBatch(SIGKILL); }

TEST_F(ThreeReplicas, ABatchResumesAfterAShutdown) { ExpectWholeBatch(SIGTERM); }

TEST_F(ThreeReplicas, WatchFollowsThemAll) {
  std::set<std::string> ids;
  for (int i = 0; i < 3; ++i)
    ids.insert(Only(i)->Solve(Question("pair", v1::TASK_PR)).value().query_id());
  v1::WatchRequest request;
  request.set_include_finished(true);
  std::stop_source enough;
  std::set<std::string> seen;
  const auto note = [&](const v1::Update& update) {
    seen.insert(update.query_id());
    if (seen == ids) enough.request_stop();
  };
  EXPECT_EQ(client->Watch(request, note, {.cancel = enough.get_token()}).code(), Code::kCancelled);
  for (const std::string& id : ids) {
    seen.clear();
    request.set_query_id(id);
    EXPECT_EQ(client->Watch(request, note, {}), absl::OkStatus());
    EXPECT_THAT(seen, testing::ElementsAre(id));
  }
  request.set_query_id("none");
  EXPECT_EQ(client->Watch(request, note, {}).code(), Code::kNotFound);
}

TEST_F(ThreeReplicas, ChangesReachEveryOneOrNameTheMissed) {
  v1::ModelDefinition coin;
  auto& side = *coin.add_variables();
  side.set_name("side");
  side.add_states("heads");
  side.add_states("tails");
  EXPECT_EQ(client->LoadDefinition("coin", coin, false, {}).value().storage(), v1::STORAGE_DURABLE);
  for (int i = 0; i < 3; ++i)
    EXPECT_EQ(Only(i)->ListVariables("coin", {}).value().at(0).states(1), "tails");
  EXPECT_EQ(client->LoadDefinition("coin", coin, false, {}).status().code(), Code::kAlreadyExists);
  EXPECT_EQ(client->CompileModel(Question("coin", v1::TASK_MPE), {}).status(), absl::OkStatus());
  for (int i = 0; i < 3; ++i)
    EXPECT_GT(Only(i)->DescribeModel("coin", {}).value().heuristics_size(), 0);
  EXPECT_EQ(client->UnloadModel("coin", {}), absl::OkStatus());
  for (int i = 0; i < 3; ++i) EXPECT_EQ(Only(i)->ListModels({}).value().size(), 2);
  EXPECT_EQ(client->UnloadModel("coin", {}).code(), Code::kNotFound);

  daemons[1].process.Signal(SIGKILL);
  daemons[1].process.Finish();
  const auto missed =
      Fails(Code::kUnavailable, "on 2 of 3 replicas; missed " + daemons[1].At("localhost"));
  EXPECT_THAT(client->LoadDefinition("coin", coin, false, {}).status(), missed);
  EXPECT_EQ(Only(2)->ListModels({}).value().size(), 3);
  EXPECT_THAT(client->UnloadModel("coin", {}), missed);
}

TEST(Replicas, BoundsOnAnotherModelAreNotMerged) {
  const Scratch one;
  const Scratch other;
  one.Write("hard.uai", HardUai());
  other.Write("hard.uai", HardUai() + "\n");
  const std::array<Daemon, 2> daemons = {Daemon(one.folder()), Daemon(other.folder())};
  const auto client = Client::Connect(daemons[0].grpc + "," + daemons[1].grpc,
                                      {.retry_time = std::chrono::milliseconds(100)});
  std::set<std::string> digests;
  const auto last = client->Solve(Question("hard", v1::TASK_PR), {}, [&](const v1::Update& update) {
    if (!digests.insert(update.model_digest()).second) return;
    const bool first =
        Client::Connect(daemons[0].grpc)->ListModels({})->at(0).digest() == update.model_digest();
    daemons[first ? 0 : 1].process.Signal(SIGKILL);
  });
  EXPECT_THAT(last.status(), Fails(Code::kAborted, "another model"));
  EXPECT_EQ(digests.size(), 1);
}

TEST(Replicas, OneServerCountsOnceUnderAnyName) {
  const Daemon daemon("");
  v1::LoadModelRequest header;
  for (const std::string& addresses :
       {daemon.At("localhost"), daemon.At("dns:///localhost"), "ipv4:" + daemon.grpc,
        daemon.grpc + "," + daemon.At("localhost")}) {
    const auto client = Client::Connect(addresses);
    header.set_name("m" + header.name());
    EXPECT_EQ(client->LoadModel(header, kPair, {}).status(), absl::OkStatus()) << addresses;
    EXPECT_EQ(client->GetStatus({}).size(), 1);
  }
  for (const std::string& bad : {daemon.grpc + ",", daemon.grpc + "00000", std::string()}) {
    EXPECT_THAT(Client::Connect(bad)->ListModels({}).status(), Invalid("is not HOST:PORT"));
  }
}

}  // namespace
}  // namespace bracket::test
