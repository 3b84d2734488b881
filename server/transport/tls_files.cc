#include "server/transport/tls_files.h"

#include <openssl/ssl.h>

#include <memory>

#include "absl/strings/str_cat.h"

namespace bracket::server {

absl::Status CheckTlsFiles(const Access::Files& files) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_server_method()),
                                                                  SSL_CTX_free);
  // Otherwise an encrypted key would prompt for its password.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  const auto bad = [](const char* option, const std::string& path, const char* wanted) {
    return absl::InvalidArgumentError(absl::StrCat(option, ": ", path, " does not hold ", wanted));
  };
  if (SSL_CTX_use_certificate_chain_file(context.get(), files.tls_cert.c_str()) != 1)
    return bad("--tls-cert", files.tls_cert, "a certificate in PEM form");
  if (SSL_CTX_use_PrivateKey_file(context.get(), files.tls_key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    return bad("--tls-key", files.tls_key, "the key of --tls-cert, in PEM form with no password");
  }
  if (!files.tls_client_ca.empty() &&
      SSL_CTX_load_verify_file(context.get(), files.tls_client_ca.c_str()) != 1) {
    return bad("--tls-client-ca", files.tls_client_ca, "certificates in PEM form");
  }
  return absl::OkStatus();
}

}  // namespace bracket::server
