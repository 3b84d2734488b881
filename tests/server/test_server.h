#pragma once

#include <memory>
#include <string>

#include "client/client.h"
#include "lib/model/factor_graph.h"
#include "server/service.h"
#include "server/transport/grpc_server.h"

namespace bracket::test {

// A service behind gRPC on a free loopback port, with a client of it.
struct TestServer {
  explicit TestServer(const server::Service::Options& options = {.memory_bytes = 256 << 20,
                                                                 .threads = 2});

  std::string Address() const;
  absl::StatusOr<v1::LoadModelResponse> Upload(const std::string& name, const std::string& text,
                                               bool replace = false) const;
  // Aborts on failure.
  void Load(const std::string& name, const FactorGraph& graph) const;
  // Returns once this many jobs are running or queued.
  void AwaitJobs(int count) const;

  server::Service service;
  std::unique_ptr<server::GrpcServer> grpc;
  std::unique_ptr<Client> client;
};

FactorGraph SpinGlass(int rows);

// Its Z cannot be found exactly, so a query for it runs until it is stopped.
inline FactorGraph HardModel() { return SpinGlass(32); }

// The default time is longer than a test may take: such a query has to end in some other way.
v1::Query MakeQuery(const std::string& model, v1::Task task, double seconds = 3600);

void Observe(v1::Query& query, const Evidence& evidence);

}  // namespace bracket::test
