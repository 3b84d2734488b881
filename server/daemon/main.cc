// bracketd: serves models over gRPC and HTTP until SIGTERM or SIGINT.

#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "server/daemon/flags.h"
#include "server/daemon/memory_governor.h"
#include "server/errors.h"
#include "server/exit_status.h"
#include "server/http/http_server.h"
#include "server/http/tls_context.h"
#include "server/monitor/monitor.h"
#include "server/service.h"
#include "server/transport/grpc_server.h"

namespace bracket::server {
namespace {

constexpr int kLongestShutdownSeconds = 26;
constexpr int kLastLinesSeconds = 2;

std::atomic<Log*> library_log = nullptr;

// gRPC and protobuf would write to standard error themselves, and wait for a stalled reader.
void SendLibraryMessagesTo(Log* log) {
  library_log = log;
  static constexpr auto kWrite = [](std::string_view message) {
    if (Log* log = library_log) log->Write(LogLine("warning", "library").Text("message", message));
  };
  gpr_set_log_function([](gpr_log_func_args* entry) { kWrite(entry->message); });
  google::protobuf::SetLogHandler([](google::protobuf::LogLevel, const char*, int,
                                     const std::string& message) { kWrite(message); });
}

// Nothing is lost by leaving early: models are on disk before they are acknowledged.
void ExitWithin(int seconds) {
  std::signal(SIGALRM, [](int) { std::_Exit(0); });
  alarm(seconds);
}

absl::Status CheckGuarded(const char* option, const Address& address) {
  if (address.IsLoopback()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      option, " ", address.Text(),
      " is not a loopback address, and nothing authenticates callers. Give --token-file FILE "
      "(BRACKET_TOKEN_FILE), with a token such as `openssl rand -hex 32` makes, or --tls-client-ca "
      "FILE. If something else guards the port, give --allow-unauthenticated."));
}

absl::Status Serve(Flags flags, const sigset_t& endings, Log& log) {
  BRACKET_ASSIGN_OR_RETURN(const Access access, Access::Load(flags.access));
  // This names a bad TLS file, where gRPC would only fail to listen.
  BRACKET_RETURN_IF_ERROR(http::LoadTlsContext(flags.access).status());
  if (!access.authenticates() && !flags.allow_unauthenticated) {
    BRACKET_RETURN_IF_ERROR(CheckGuarded("--listen", flags.grpc));
    BRACKET_RETURN_IF_ERROR(CheckGuarded("--http", flags.http));
  }
  const std::unique_ptr<Observer> monitor = MakeMonitor(log);
  flags.service.observer = monitor.get();
  Service service(flags.service);
  const MemoryGovernor governor(service.memory());

  // Until there is something to finish, these signals end the process at once.
  pthread_sigmask(SIG_UNBLOCK, &endings, nullptr);
  BRACKET_ASSIGN_OR_RETURN(const auto reports, service.LoadModelsFolder());
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);
  for (const std::string& report : reports) {
    log.Write(LogLine("warning", "folder").Text("message", report));
  }

  BRACKET_ASSIGN_OR_RETURN(auto grpc, GrpcServer::Start(service, flags.grpc.Text(), access));
  flags.grpc.port = grpc->port();
  const HttpServer::Options http_options{.host = flags.http.BareHost(),
                                         .port = flags.http.port,
                                         .allowed_hosts = flags.allowed_hosts,
                                         .allowed_origins = flags.allowed_origins,
                                         .grpc_address = flags.grpc.Text()};
  BRACKET_ASSIGN_OR_RETURN(const auto http, HttpServer::Start(service, access, http_options));
  flags.http.port = http->port();
  log.WritePlain("bracketd: serving gRPC on " + flags.grpc.Text() + " and HTTP on " +
                 flags.http.Text());

  int ending = 0;
  sigwait(&endings, &ending);
  ExitWithin(kLongestShutdownSeconds);
  log.Write(LogLine("info", "shutdown").Text("message", "shutting down"));
  grpc.reset();  // HTTP goes on meanwhile, to report that the server is not serving
  return absl::OkStatus();
}

int Run(const Flags& flags) {
  MemoryGovernor::TuneAllocator(flags.service.memory_bytes);
  // Debian builds Abseil with this on, and it slows every lock in gRPC.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  // A closed log and a full quota are errors to report, not reasons to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // All later threads inherit this mask, so that only the main one sees these signals.
  sigset_t endings;
  sigemptyset(&endings);
  for (const int ending : {SIGINT, SIGTERM}) {
    sigaddset(&endings, ending);
    std::signal(ending, [](int) { std::_Exit(0); });
  }
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);

  Log log(stderr);
  SendLibraryMessagesTo(&log);
  const absl::Status status = Serve(flags, endings, log);
  SendLibraryMessagesTo(nullptr);
  if (status.ok()) {
    ExitWithin(kLastLinesSeconds);
    return 0;
  }
  log.WritePlain(absl::StrCat("bracketd: ", status.message()));
  return absl::IsInvalidArgument(status) ? kBadUsageStatus : 1;
}

}  // namespace
}  // namespace bracket::server

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in declaring the options would throw.
int main(int argc, char** argv) {
  bracket::server::Flags flags;
  if (const auto exit_status = bracket::server::ParseFlags(argc, argv, flags)) return *exit_status;
  return bracket::server::Run(flags);
}
