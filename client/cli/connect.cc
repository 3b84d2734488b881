#include "client/cli/connect.h"

#include "absl/strings/ascii.h"
#include "client/cli/local_client.h"
#include "client/cli/request.h"
#include "lib/io/source.h"
#include "server/errors.h"

namespace bracket::cli {
namespace {

// Empty for no path. An empty file must not pass for that, since it would turn TLS or a token off.
absl::StatusOr<std::string> ReadCredential(const std::string& path) {
  constexpr int64_t kLargestBytes = 4 << 20;
  if (path.empty()) return "";
  BRACKET_ASSIGN_OR_RETURN(const FileBytes bytes, ReadInput(path, kLargestBytes));
  std::string text(WithoutByteOrderMark(bytes.view()));
  absl::StripAsciiWhitespace(&text);
  if (text.empty()) return absl::FailedPreconditionError(path + ": the file is empty");
  return text;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Client>> MakeClient(const Arguments& arguments) {
  if (arguments.server.empty()) {
    server::Service::Options options{.long_lived = false};
    const v1::Limits& limits = arguments.query.limits();
    if (limits.has_threads()) options.threads = limits.threads();
    if (limits.has_memory_bytes()) options.memory_bytes = limits.memory_bytes();
    return LocalClient(options);
  }
  const Access& access = arguments.access;
  ConnectOptions options{.tls = access.tls, .tls_name = access.tls_name};
  BRACKET_ASSIGN_OR_RETURN(options.tls_ca, ReadCredential(access.ca_path));
  BRACKET_ASSIGN_OR_RETURN(options.tls_certificate, ReadCredential(access.certificate_path));
  BRACKET_ASSIGN_OR_RETURN(options.tls_key, ReadCredential(access.key_path));
  if (arguments.command != Command::kHealth) {
    BRACKET_ASSIGN_OR_RETURN(options.token, ReadCredential(access.token_path));
  }
  return Client::Connect(arguments.server, options);
}

}  // namespace bracket::cli
