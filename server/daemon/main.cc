// bracketd: serves models over gRPC until SIGTERM or SIGINT.

#include <csignal>
#include <iostream>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "server/command_line.h"
#include "server/errors.h"
#include "server/model_folder.h"
#include "server/service.h"
#include "server/transport/grpc_server.h"
#include "server/transport/http_server.h"

namespace bracket::server {
namespace {

struct Address {
  std::string host;  // an IPv6 address has its brackets
  int port = 0;

  std::string Text() const { return absl::StrCat(host, ":", port); }
  std::string BareHost() const {
    return std::string(absl::StripSuffix(absl::StripPrefix(host, "["), "]"));
  }
};

struct Flags {
  Address grpc{"127.0.0.1", 50051};
  Address http{"127.0.0.1", 8080};
  std::string models;
  Service::Options service;
};

void AddAddressOption(CLI::App& app, const std::string& name, Address& address,
                      const std::string& help) {
  const auto parse = [name, &address](const std::string& text) {
    const size_t colon = text.rfind(':');
    if (colon == 0 || colon == std::string::npos ||
        !absl::SimpleAtoi(text.substr(colon + 1), &address.port) || address.port < 0 ||
        address.port > 65535) {
      throw CLI::ValidationError(name, text + " is not HOST:PORT");
    }
    address.host = text.substr(0, colon);
  };
  app.add_option_function<std::string>(name, parse, help + " [" + address.Text() + "]")
      ->type_name("HOST:PORT");
}

std::optional<int> ParseFlags(int argc, char** argv, Flags& flags) {
  CLI::App app("Serves anytime inference on graphical models over gRPC.", "bracketd");
  AddAddressOption(app, "--listen", flags.grpc, "Where to serve gRPC");
  AddAddressOption(app, "--http", flags.http, "Where to serve HTTP");
  app.add_option("--models", flags.models, "Load each model file in this folder")->type_name("DIR");
  AddMemoryOption(
      app, [&](int64_t bytes) { flags.service.memory_bytes = bytes; },
      "For all tables and searches together [half of the machine's]");
  AddThreadsOption(
      app, [&](int threads) { flags.service.threads = threads; },
      "The most for one query [all cores]");
  return ParseOrExplain(app, argc, argv);
}

void Log(const std::string& line) { std::cerr << "bracketd: " + line + "\n"; }

absl::Status Serve(Flags flags) {
  Service service(flags.service);
  if (!flags.models.empty()) {
    BRACKET_ASSIGN_OR_RETURN(const auto reports, LoadModelFolder(service, flags.models));
    for (const std::string& report : reports) Log(report);
  }

  // The servers' threads inherit this mask, so that only sigwait sees these signals.
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGINT);
  sigaddset(&endings, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);

  BRACKET_ASSIGN_OR_RETURN(const auto grpc, GrpcServer::Start(service, flags.grpc.Text()));
  BRACKET_ASSIGN_OR_RETURN(const auto http,
                           HttpServer::Start(flags.http.BareHost(), flags.http.port));
  flags.grpc.port = grpc->port();
  flags.http.port = http->port();
  Log("serving gRPC on " + flags.grpc.Text() + " and HTTP on " + flags.http.Text());

  int ending = 0;
  sigwait(&endings, &ending);
  Log("shutting down");
  return absl::OkStatus();
}

}  // namespace
}  // namespace bracket::server

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in declaring the options would throw.
int main(int argc, char** argv) {
  namespace server = bracket::server;
  server::Flags flags;
  if (const auto exit_status = server::ParseFlags(argc, argv, flags)) return *exit_status;
  const absl::Status status = server::Serve(flags);
  if (status.ok()) return 0;
  server::Log(std::string(status.message()));
  return absl::IsInvalidArgument(status) ? server::kBadUsageStatus : 1;
}
