#include "server/daemon/flags.h"

#include <netdb.h>
#include <netinet/in.h>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "server/command_line.h"

namespace bracket::server {
namespace {

bool IsLoopbackAddress(const addrinfo& found) {
  if (found.ai_family == AF_INET) {
    const in_addr address = reinterpret_cast<const sockaddr_in*>(found.ai_addr)->sin_addr;
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  return found.ai_family == AF_INET6 &&
         IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(found.ai_addr)->sin6_addr);
}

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

void AddLimitOptions(CLI::App& app, Service::Options& service) {
  AddMemoryOption(
      app, [&service](int64_t bytes) { service.memory_bytes = bytes; },
      "For models, tables, uploads and queries together [3/4 of the container's limit, or half of "
      "the machine's]");
  AddThreadsOption(
      app, [&service](int threads) { service.threads = threads; },
      "The most for one query [the container's CPU limit, or all cores]");
  app.add_option("--workers", service.workers, "Queries that run at once [8, and 2 for each core]")
      ->check(CLI::Range(1, 1024).description(""))
      ->type_name("N");
  app.add_option("--queue", service.queue_length, "Queries that may wait for a worker [256]")
      ->check(CLI::Range(0, 1024).description(""))
      ->type_name("N");
}

std::string VariableOf(const std::string& option) {
  return "BRACKET_" + absl::AsciiStrToUpper(absl::StrReplaceAll(option, {{"-", "_"}}));
}

void AddAccessOptions(CLI::App& app, Flags& flags) {
  std::vector<const CLI::Option*> files;
  const auto add_file = [&](const char* name, std::string& path, const char* help) {
    files.push_back(app.add_option(name, path, help)->type_name("FILE"));
  };
  add_file("--tls-cert", flags.access.tls_cert,
           "Serve TLS on both ports with this PEM certificate");
  add_file("--tls-key", flags.access.tls_key, "Its private key");
  add_file("--tls-client-ca", flags.access.tls_client_ca,
           "Clients need a certificate that one of these signed");
  add_file("--token-file", flags.access.token, "Calls need the bearer token in this file");
  add_file("--admin-token-file", flags.access.admin_token,
           "Loads and unloads need this one instead");
  // An unset shell variable must not leave the server open. CLI11 passes over an empty variable.
  app.final_callback([files] {
    for (const CLI::Option* file : files) {
      const std::string variable = VariableOf(file->get_lnames()[0]);
      if (file->count() > 0 && file->results().back().empty())
        throw CLI::ValidationError(file->get_name(), "the path is empty");
      if (file->count() == 0 && std::getenv(variable.c_str()) != nullptr)
        throw CLI::ValidationError(variable, "the path is empty");
    }
  });
  app.add_flag("--allow-unauthenticated", flags.allow_unauthenticated,
               "Listen beyond loopback with no token, because something else guards the ports");
  app.add_option("--allow-host", flags.allowed_hosts, "A further name by which HTTP is reached")
      ->delimiter(',')
      ->type_name("NAME");
  app.add_option("--allow-origin", flags.allowed_origins, "A site whose pages may call over HTTP")
      ->delimiter(',')
      ->type_name("URL");
}

}  // namespace

std::string Address::Text() const { return absl::StrCat(host, ":", port); }

std::string Address::BareHost() const {
  return std::string(absl::StripSuffix(absl::StripPrefix(host, "["), "]"));
}

bool Address::IsLoopback() const {
  addrinfo* first = nullptr;
  const addrinfo hints = {.ai_socktype = SOCK_STREAM};
  if (getaddrinfo(BareHost().c_str(), nullptr, &hints, &first) != 0) return false;
  bool loopback = true;
  for (const addrinfo* found = first; found != nullptr; found = found->ai_next) {
    loopback &= IsLoopbackAddress(*found);
  }
  freeaddrinfo(first);
  return loopback;
}

std::optional<int> ParseFlags(int argc, char** argv, Flags& flags) {
  CLI::App app("Serves anytime inference on graphical models over gRPC.", "bracketd");
  AddAddressOption(app, "--listen", flags.grpc, "Where to serve gRPC");
  AddAddressOption(app, "--http", flags.http, "Where to serve the dashboard and the metrics");
  app.add_option("--models", flags.service.models_folder,
                 "Serve each model file in this folder, and keep uploads there")
      ->type_name("DIR");
  AddLimitOptions(app, flags.service);
  AddAccessOptions(app, flags);
  for (CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr()) continue;
    option->envname(VariableOf(option->get_lnames()[0]));
  }
  return ParseOrExplain(app, argc, argv);
}

}  // namespace bracket::server
