#include "tests/server/test_server.h"

#include <google/protobuf/util/time_util.h>

#include <thread>

#include "lib/generate/generate.h"
#include "lib/io/uai.h"

namespace bracket::test {

TestServer::TestServer(const server::Service::Options& options)
    : service(options),
      grpc(server::GrpcServer::Start(service, "127.0.0.1:0").value()),
      client(Client::Connect(Address(), {.retry_time = {}})) {}

std::string TestServer::Address() const { return "127.0.0.1:" + std::to_string(grpc->port()); }

absl::StatusOr<v1::LoadModelResponse> TestServer::Upload(const std::string& name,
                                                         const std::string& text,
                                                         bool replace) const {
  v1::LoadModelRequest header;
  header.set_name(name);
  header.set_file_name("upload.uai");
  header.set_replace(replace);
  return client->LoadModel(header, text, {});
}

void TestServer::Load(const std::string& name, const FactorGraph& graph) const {
  Upload(name, WriteUai(graph)).value();
}

void TestServer::AwaitJobs(int count) const {
  while (service.active_jobs() != count)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
}

FactorGraph SpinGlass(int rows) {
  return Generate({.family = Family::kIsing, .rows = rows, .coupling = 2, .wrap = true})
      .value()
      .graph;
}

v1::Query MakeQuery(const std::string& model, v1::Task task, double seconds) {
  v1::Query query;
  query.set_model(model);
  query.set_task(task);
  *query.mutable_limits()->mutable_time() =
      google::protobuf::util::TimeUtil::MillisecondsToDuration(static_cast<int64_t>(1e3 * seconds));
  return query;
}

void Observe(v1::Query& query, const Evidence& evidence) {
  for (const Observation& observed : evidence) {
    v1::Observation& observation = *query.add_observations();
    observation.set_variable(std::to_string(observed.variable));
    observation.set_state(std::to_string(observed.state));
  }
}

}  // namespace bracket::test
