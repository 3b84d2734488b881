#include "tests/server/server_process.h"

#include <fcntl.h>
#include <grpcpp/create_channel.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "absl/strings/str_split.h"

namespace bracket::test {
namespace {

std::vector<char*> PointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

}  // namespace

std::shared_ptr<grpc::Channel> ChannelTo(
    const std::string& address, const std::shared_ptr<grpc::ChannelCredentials>& credentials) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetMaxReceiveMessageSize(-1);
  return grpc::CreateCustomChannel(address, credentials, arguments);
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

absl::StatusOr<v1::LoadModelResponse> UploadFile(Stub& stub, const std::string& name,
                                                 const std::string& bytes,
                                                 const std::string& file_name) {
  constexpr size_t kPartBytes = 256 << 10;
  grpc::ClientContext context;
  v1::LoadModelResponse response;
  const auto writer = stub.LoadModel(&context, &response);
  v1::LoadModelRequest part;
  part.set_name(name);
  part.set_file_name(file_name);
  part.set_replace(true);
  for (size_t sent = 0; !part.finish(); sent += kPartBytes) {
    part.set_data(bytes.substr(sent, kPartBytes));
    part.set_finish(sent + kPartBytes >= bytes.size());
    if (!writer->Write(part)) break;
  }
  writer->WritesDone();
  if (const grpc::Status status = writer->Finish(); !status.ok()) return FromGrpc(status);
  return response;
}

ServerProcess::ServerProcess(const Setup& setup) {
  std::vector<std::string> command = setup.options;
  command.insert(command.begin(), BRACKET_SERVER_PROGRAM);
  std::vector<std::string> environment = setup.environment;
  environment.insert(environment.end(), {"BRACKET_LISTEN=127.0.0.1:0", "BRACKET_HTTP=127.0.0.1:0"});
  const std::vector<char*> arguments = PointersTo(command);
  const std::vector<char*> variables = PointersTo(environment);
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0 || (pid_ = fork()) < 0) std::abort();
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(ends[1], STDERR_FILENO);
    execve(arguments[0], arguments.data(), variables.data());
    _exit(127);
  }
  close(ends[1]);
  stream_ = fdopen(ends[0], "r");
  for (std::string line; grpc_address_.empty() && !(line = ReadLogLine()).empty();) {
    if (!line.starts_with("bracketd: serving gRPC on ")) continue;
    const std::vector<std::string> words = absl::StrSplit(line, absl::ByAnyChar(" \n"));
    grpc_address_ = words[4];
    http_address_ = words[8];
  }
  if (!setup.read_log) return;
  reader_ = std::thread([this] {
    while (!ReadLogLine().empty()) continue;
  });
}

ServerProcess::~ServerProcess() {
  if (pid_ != 0) End(SIGKILL);
  std::fclose(stream_);
}

std::unique_ptr<Stub> ServerProcess::Connect() const {
  return v1::InferenceService::NewStub(ChannelTo(grpc_address_));
}

int64_t ServerProcess::MemoryField(const std::string& name) const {
  std::ifstream status("/proc/" + std::to_string(pid_) + "/status");
  for (std::string word; status >> word && word != name + ":";) continue;
  int64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes << 10;
}

int ServerProcess::End(int signal) {
  if (signal != 0) kill(pid_, signal);
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  if (reader_.joinable()) reader_.join();
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

std::vector<std::string> ServerProcess::log() const {
  const std::lock_guard lock(mutex_);
  return log_;
}

std::string ServerProcess::ReadLogLine() {
  char text[8192];
  if (std::fgets(text, sizeof(text), stream_) == nullptr) return "";
  std::string line = text;
  ++log_lines_;
  const std::lock_guard lock(mutex_);
  if ((log_bytes_ += std::ssize(line)) < 1 << 20) log_.push_back(line);
  return line;
}

}  // namespace bracket::test
