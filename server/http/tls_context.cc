#include "server/http/tls_context.h"

#include <openssl/ssl.h>

#include "absl/strings/str_cat.h"

namespace bracket::server::http {

absl::StatusOr<TlsContext> LoadTlsContext(const Access::Files& files) {
  if (files.tls_cert.empty()) return nullptr;
  TlsContext owned(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* const context = owned.get();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // Otherwise an encrypted key would prompt for its password.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  const auto bad = [](const char* option, const std::string& path, const char* wanted) {
    return absl::InvalidArgumentError(absl::StrCat(option, ": ", path, " does not hold ", wanted));
  };
  if (SSL_CTX_use_certificate_chain_file(context, files.tls_cert.c_str()) != 1)
    return bad("--tls-cert", files.tls_cert, "a certificate in PEM form");
  if (SSL_CTX_use_PrivateKey_file(context, files.tls_key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return bad("--tls-key", files.tls_key, "the key of --tls-cert, in PEM form with no password");
  }
  if (files.tls_client_ca.empty()) return owned;
  if (SSL_CTX_load_verify_file(context, files.tls_client_ca.c_str()) != 1)
    return bad("--tls-client-ca", files.tls_client_ca, "certificates in PEM form");
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  // A browser offers only the certificates of these authorities.
  SSL_CTX_set_client_CA_list(context, SSL_load_client_CA_file(files.tls_client_ca.c_str()));
  // Without this, a handshake that resumes a verified session fails.
  constexpr unsigned char kSessions[] = "bracket";
  SSL_CTX_set_session_id_context(context, kSessions, sizeof(kSessions));
  return owned;
}

}  // namespace bracket::server::http
