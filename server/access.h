#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace bracket::server {

// Who may call the server, over gRPC and HTTP alike. Immutable. The default lets anyone in.
class Access {
 public:
  // Paths, each empty if unused. The TLS files are PEM.
  struct Files {
    std::string tls_cert;  // the server's certificate, then any intermediate ones
    std::string tls_key;
    std::string tls_client_ca;  // clients must show a certificate that one of these signed
    std::string token;
    std::string admin_token;
  };
  // The content of the TLS files.
  struct Tls {
    std::string cert;
    std::string key;
    std::string client_ca;
  };
  enum class Need { kRead, kChange };  // kChange: to load or unload a model

  Access() = default;
  // INVALID_ARGUMENT names the option at fault, and never quotes a secret.
  static absl::StatusOr<Access> Load(const Files& files);

  // `authorization` is the value of that header, or empty. UNAUTHENTICATED or PERMISSION_DENIED.
  // The time taken says nothing of how much of a token was right.
  absl::Status Check(std::string_view authorization, Need need) const;

  // Whether every call needs a token or a client certificate.
  bool authenticates() const { return !token_.empty() || (tls_ && !tls_->client_ca.empty()); }
  const Files& files() const { return files_; }
  const std::optional<Tls>& tls() const { return tls_; }

 private:
  Files files_;
  std::optional<Tls> tls_;
  std::string token_;
  std::string admin_token_;
};

}  // namespace bracket::server
