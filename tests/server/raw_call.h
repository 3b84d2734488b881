#pragma once

#include <grpcpp/generic/generic_stub.h>

#include <string>

#include "tests/server/server_process.h"

namespace bracket::test {

// One request and one response in wire format: for any method alike, and for the services whose
// stubs gRPC does not ship.
inline absl::StatusOr<std::string> RawCall(const std::shared_ptr<grpc::Channel>& channel,
                                           const std::string& method, const std::string& bytes,
                                           const std::string& authorization = "") {
  grpc::GenericStub stub(channel);
  grpc::ClientContext context;
  if (!authorization.empty()) context.AddMetadata("authorization", authorization);
  grpc::CompletionQueue queue;
  const grpc::Slice slice(bytes);
  const auto call = stub.PrepareUnaryCall(&context, method, grpc::ByteBuffer(&slice, 1), &queue);
  call->StartCall();
  grpc::ByteBuffer response;
  grpc::Status status;
  void* tag = &status;
  call->Finish(&response, &status, tag);
  bool done = false;
  queue.Next(&tag, &done);
  grpc::Slice whole;
  if (status.ok()) status = response.DumpToSingleSlice(&whole);
  if (!status.ok()) return FromGrpc(status);
  return std::string(whole.begin(), whole.end());
}

}  // namespace bracket::test
