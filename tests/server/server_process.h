#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/security/credentials.h>
#include <sys/types.h>

#include <atomic>
#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "bracket/v1/bracket.grpc.pb.h"

namespace bracket::test {

using Stub = v1::InferenceService::Stub;

// A channel with a connection of its own, and no retries.
std::shared_ptr<grpc::Channel> ChannelTo(const std::string& address,
                                         const std::shared_ptr<grpc::ChannelCredentials>&
                                             credentials = grpc::InsecureChannelCredentials());

absl::Status FromGrpc(const grpc::Status& status);

// Sends a file in parts, replacing any model of that name.
absl::StatusOr<v1::LoadModelResponse> UploadFile(Stub& stub, const std::string& name,
                                                 const std::string& bytes,
                                                 const std::string& file_name = "upload.uai");

// A bracketd, on free loopback ports unless `options` say otherwise. Destruction kills it.
class ServerProcess {
 public:
  struct Setup {
    std::vector<std::string> options;
    std::vector<std::string> environment;  // NAME=VALUE; it gets nothing else
    bool read_log = true;                  // beyond the line that names the ports
  };

  // Returns once it serves, or has ended.
  explicit ServerProcess(const Setup& setup);
  ~ServerProcess();

  pid_t pid() const { return pid_; }
  // Empty if it did not start.
  const std::string& grpc_address() const { return grpc_address_; }
  const std::string& http_address() const { return http_address_; }
  std::unique_ptr<Stub> Connect() const;
  // Of /proc/PID/status, such as VmRSS, in bytes.
  int64_t MemoryField(const std::string& name) const;

  // Sends `signal` unless it is 0, and waits. Returns the exit status, or minus the fatal signal.
  int End(int signal);
  // These are complete after End. Only the first megabyte is kept.
  std::vector<std::string> log() const;
  int64_t log_lines() const { return log_lines_; }

 private:
  std::string ReadLogLine();

  pid_t pid_ = 0;
  FILE* stream_ = nullptr;
  std::string grpc_address_;
  std::string http_address_;
  mutable std::mutex mutex_;
  std::vector<std::string> log_;
  int64_t log_bytes_ = 0;
  std::atomic<int64_t> log_lines_ = 0;
  std::thread reader_;
};

}  // namespace bracket::test
