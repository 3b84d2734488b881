#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>

#include <cmath>
#include <thread>

#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/random_model.h"
#include "tests/server/status_matcher.h"
#include "tests/server/test_server.h"

namespace bracket::test {
namespace {

void CheckMarginals(const v1::Update& update, const Truth& truth) {
  for (const v1::Marginal& marginal : update.marginals()) {
    const std::vector<double>& exact = truth.marginals.at(std::stoi(marginal.variable()));
    ASSERT_EQ(marginal.estimate_size(), exact.size());
    for (int state = 0; state < exact.size(); ++state) {
      EXPECT_LE(marginal.lower(state), exact[state] + 1e-9);
      EXPECT_GE(marginal.upper(state), exact[state] - 1e-9);
      if (update.outcome() != v1::OUTCOME_SOLVED) continue;
      EXPECT_NEAR(marginal.estimate(state), exact[state], 1e-6);
    }
  }
}

void CheckStream(const std::vector<v1::Update>& updates, const FactorGraph& graph,
                 const Truth& truth) {
  const v1::Update& last = updates.back();
  const double value = last.task() == v1::TASK_MPE ? truth.log_mpe : truth.log_z;
  double lower = kLogZero;
  double upper = kInfinity;
  for (const v1::Update& update : updates) {
    EXPECT_EQ(update.outcome() == v1::OUTCOME_RUNNING, &update != &last);
    EXPECT_EQ(update.query_id(), last.query_id());
    EXPECT_GE(update.log_lower(), std::exchange(lower, update.log_lower()));
    EXPECT_LE(update.log_upper(), std::exchange(upper, update.log_upper()));
    EXPECT_LE(lower, value + Slack(value));
    EXPECT_GE(upper, value - Slack(value));
    if (value > kLogZero) CheckMarginals(update, truth);
    if (update.assignment().empty()) continue;
    const Assignment states(update.assignment().begin(), update.assignment().end());
    EXPECT_PRED2(Close, graph.LogWeight(states), lower);
  }
  ASSERT_EQ(last.outcome(), value == kLogZero ? v1::OUTCOME_IMPOSSIBLE : v1::OUTCOME_SOLVED);
  if (value == kLogZero) return;
  EXPECT_LE(upper - lower, 1e-6 + 10 * Slack(value));
  EXPECT_EQ(last.assignment_size(), last.task() == v1::TASK_MPE ? graph.variable_count() : 0);
  EXPECT_EQ(last.marginals_size(), last.task() == v1::TASK_MAR ? graph.variable_count() : 0);
  EXPECT_EQ(last.has_log_estimate(), last.task() != v1::TASK_MPE);
}

TEST(Answers, EveryUpdateAgreesWithEnumerationOverSequencesOfQueries) {
  TestServer server;
  for (int seed = 0; seed < 16; ++seed) {
    const FactorGraph graph = RandomModel(seed);
    const std::string name = std::to_string(seed);
    server.Load(name, graph);
    for (int round = 0; round < 3; ++round) {
      const Evidence evidence = RandomEvidence(graph, 3 * seed + round);
      const Truth truth = Enumerate(graph, evidence);
      for (const v1::Task task : {v1::TASK_MPE, v1::TASK_PR, v1::TASK_MAR}) {
        SCOPED_TRACE(testing::Message()
                     << "seed " << seed << " round " << round << " task " << task);
        v1::Query query = MakeQuery(name, task);
        Observe(query, evidence);
        std::vector<v1::Update> updates;
        const auto keep = [&](const v1::Update& update) { updates.push_back(update); };
        ASSERT_EQ(server.client->Solve(query, {}, keep).status(), absl::OkStatus());
        CheckStream(updates, graph, truth);
        CheckStream({server.client->Solve(query).value()}, graph, truth);
      }
    }
  }
}

TEST(Answers, WantedMarginalsComeInFileOrder) {
  TestServer server;
  server.Load("small", SpinGlass(3));
  v1::Query query = MakeQuery("small", v1::TASK_MAR);
  query.add_variables("7");
  query.add_variables("2");
  const v1::Update last = server.client->Solve(query).value();
  ASSERT_EQ(last.marginals_size(), 2);
  EXPECT_EQ(last.marginals(0).variable(), "2");
  EXPECT_EQ(last.marginals(1).variable(), "7");
  CheckMarginals(last, Enumerate(SpinGlass(3)));
}

TEST(Answers, EvidenceFileAddsToObservations) {
  TestServer server;
  server.Load("small", SpinGlass(3));
  v1::Query query = MakeQuery("small", v1::TASK_PR);
  Observe(query, {{0, 1}});
  query.mutable_evidence_file()->set_content("1 4 0");
  EXPECT_PRED2(Close, server.client->Solve(query).value().log_estimate(),
               Enumerate(SpinGlass(3), {{0, 1}, {4, 0}}).log_z);
}

TEST(Answers, AmbiguousEvidenceWarnsUnlessItsLayoutIsGiven) {
  TestServer server;
  server.Load("small", SpinGlass(3));
  v1::Query query = MakeQuery("small", v1::TASK_PR);
  query.mutable_evidence_file()->set_content("2 0 1 3 1");
  EXPECT_EQ(server.client->Solve(query).value().warnings_size(), 1);
  query.set_evidence_layout(v1::EVIDENCE_LAYOUT_PLAIN);
  EXPECT_EQ(server.client->Solve(query).value().warnings_size(), 0);
}

TEST(Answers, ModelsAndAnswersOverFourMebibytesArriveWhole) {
  constexpr int kVariables = 6;
  constexpr int kStates = 50000;
  FactorGraph graph{.domains = std::vector(kVariables, kStates)};
  for (int variable = 0; variable < kVariables; ++variable) {
    Factor& factor = graph.factors.emplace_back(Factor{.scope = {variable}});
    for (int state = 1; state <= kStates; ++state)
      factor.log_values.push_back(std::log(state / 7.0));
  }
  TestServer server;
  server.Load("wide", graph);
  for (const auto& on_update : {Client::UpdateCallback(), Client::UpdateCallback([](auto&) {})}) {
    const auto last = server.client->Solve(MakeQuery("wide", v1::TASK_MAR), {}, on_update).value();
    EXPECT_GT(last.ByteSizeLong(), 4 << 20);
    ASSERT_EQ(last.marginals_size(), kVariables);
    EXPECT_NEAR(last.marginals(kVariables - 1).estimate(kStates - 1), 2.0 / (kStates + 1), 1e-12);
  }
}

v1::Query NamedSearch(const std::string& model) {
  v1::Query query = MakeQuery(model, v1::TASK_MPE);
  query.mutable_settings()->set_algorithm(v1::ALGORITHM_AOBB);
  query.mutable_settings()->set_ibound(4);
  return query;
}

TEST(Compiling, ConcurrentFirstQueriesCompileOnce) {
  TestServer server;
  server.Load("grid", SpinGlass(5));
  {
    std::vector<std::jthread> clients(6);
    for (std::jthread& client : clients) {
      client = std::jthread([&] {
        EXPECT_EQ(server.client->Solve(NamedSearch("grid")).value().outcome(), v1::OUTCOME_SOLVED);
      });
    }
  }
  const v1::ModelDescription description = server.client->DescribeModel("grid", {}).value();
  EXPECT_EQ(description.compilation_count(), 1);
  ASSERT_EQ(description.heuristics_size(), 1);
  EXPECT_EQ(description.heuristics(0).use_count(), 6);
}

TEST(Compiling, WarmTablesBoundQueriesUnderNewEvidence) {
  TestServer server;
  server.Load("hard", HardModel());
  v1::Query query = MakeQuery("hard", v1::TASK_MPE);
  query.mutable_limits()->set_memory_bytes(4 << 20);
  const v1::Heuristic compiled = server.client->CompileModel(query, {}).value().heuristic();
  EXPECT_GT(compiled.table_bytes(), 0);
  EXPECT_LE(compiled.table_bytes(), 4 << 20);
  EXPECT_FALSE(server.client->DescribeModel("hard", {}).value().heuristics().empty());

  Observe(query, {{5, 1}});
  std::stop_source source;
  std::optional<double> first_bound;
  const auto watch = [&](const v1::Update& update) {
    if (first_bound || update.log_upper() == kInfinity) return;
    first_bound = update.log_upper();
    source.request_stop();
  };
  ASSERT_EQ(server.client->Solve(query, {.stop = source.get_token()}, watch).status(),
            absl::OkStatus());
  EXPECT_LE(first_bound.value(), compiled.log_upper() + Slack(compiled.log_upper()));
}

TEST(Compiling, BucketErrorsNameTheSplitBuckets) {
  TestServer server;
  server.Load("grid", SpinGlass(5));
  const v1::BucketErrors errors = server.client->GetBucketErrors(NamedSearch("grid"), {}).value();
  EXPECT_EQ(errors.heuristic().width_used(), 4);
  EXPECT_GT(errors.pseudo_width(), 4);
  ASSERT_FALSE(errors.buckets().empty());
  double total = 0;
  for (const v1::BucketErrors::Bucket& bucket : errors.buckets()) {
    EXPECT_GT(bucket.mini_bucket_count(), 1);
    EXPECT_LE(bucket.pseudo_width(), errors.pseudo_width());
    total += bucket.mean_error_nats();
  }
  EXPECT_GT(total, 0);
}

TEST(BadQueries, NameTheirField) {
  TestServer server;
  server.Load("small", SpinGlass(3));
  const auto error = [&](const std::string& fields) {
    v1::Query query = MakeQuery("small", v1::TASK_MAR);
    EXPECT_TRUE(google::protobuf::TextFormat::MergeFromString(fields, &query));
    return server.client->Solve(query, {}, [](auto&) { ADD_FAILURE(); }).status();
  };
  EXPECT_THAT(error("model: 'other'"), Fails(absl::StatusCode::kNotFound, "\"other\""));
  EXPECT_THAT(error("model: ''"), Invalid("model"));
  EXPECT_THAT(error("task: 0"), Invalid("task"));
  EXPECT_THAT(error("task: 99"), Invalid("task"));
  EXPECT_THAT(error("observations {variable: '9' state: '0'}"), Invalid("no variable"));
  EXPECT_THAT(error("observations {variable: '1' state: '-1'}"), Invalid("no state"));
  EXPECT_THAT(error("evidence_file {name: 'e.evid' content: '1\\n0 2'}"), Invalid("e.evid:2"));
  EXPECT_THAT(error("evidence_file {name: '" + std::string(5000, 'e') + "'}"), Invalid("longer"));
  EXPECT_THAT(error("variables: 'x'"), Invalid("variables"));
  EXPECT_THAT(error("limits {time {seconds: -1}}"), Invalid("time"));
  EXPECT_THAT(error("limits {gap_nats: nan}"), Invalid("gap"));
  EXPECT_THAT(error("limits {marginal_width: 2}"), Invalid("width"));
  EXPECT_THAT(error("limits {threads: 0}"), Invalid("threads"));
  EXPECT_THAT(error("limits {memory_bytes: -1}"), Invalid("memory"));
  EXPECT_THAT(error("settings {algorithm: 99}"), Invalid("algorithm"));
  EXPECT_THAT(error("settings {order: '0' order_file {}}"), Invalid("order_file"));
  EXPECT_THAT(error("settings {algorithm: ALGORITHM_CTE order: '0'}"), Invalid("order"));
  // Each setting reaches the solver, which knows that exact elimination has no use for it.
  for (const std::string setting :
       {"ibound: 2", "mbound: 2", "partitioning: 2", "lookahead: 1", "epsilon: 0",
        "full_lookahead: true", "cost_shifting: 1", "iterations: 3", "damping: 0.5",
        "cluster_operator: 1", "samples: 10", "confidence: 0.9"}) {
    EXPECT_THAT(error("settings {algorithm: ALGORITHM_CTE " + setting + "}"),
                Invalid(setting.substr(0, setting.find(':'))));
  }
}

TEST(BadQueries, ExactEliminationThatCannotFitIsRefused) {
  TestServer server;
  server.Load("hard", HardModel());
  v1::Query query = MakeQuery("hard", v1::TASK_PR);
  query.mutable_settings()->set_algorithm(v1::ALGORITHM_BE);
  EXPECT_EQ(server.client->Solve(query).status().code(), absl::StatusCode::kResourceExhausted);
}

}  // namespace
}  // namespace bracket::test
