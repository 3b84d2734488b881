#include "server/access.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/io/file.h"
#include "server/errors.h"

namespace bracket::server {
namespace {

absl::StatusOr<std::string> ReadOptionFile(const char* option, const std::string& path) {
  constexpr int64_t kLargestBytes = 4 << 20;
  if (path.empty()) return "";
  const absl::StatusOr<FileBytes> file = FileBytes::Read(path, kLargestBytes);
  if (file.ok() && !file->view().empty()) return std::string(file->view());
  // The path stays out of the message, since a secret is easily given in its place.
  const absl::string_view cause =
      file.ok() ? "it is empty" : absl::StripPrefix(file.status().message(), path + ": ");
  return absl::InvalidArgumentError(absl::StrCat(option, ": cannot use the file: ", cause));
}

absl::StatusOr<std::string> ReadToken(const char* option, const std::string& path) {
  constexpr size_t kLongestToken = 4096;
  BRACKET_ASSIGN_OR_RETURN(const std::string text, ReadOptionFile(option, path));
  const std::string token(absl::StripAsciiWhitespace(absl::StripPrefix(text, "\xEF\xBB\xBF")));
  if (path.empty() || (!token.empty() && token.size() <= kLongestToken &&
                       std::all_of(token.begin(), token.end(), absl::ascii_isgraph))) {
    return token;
  }
  return absl::InvalidArgumentError(absl::StrCat(option, ": ", path,
                                                 " must hold one token of 1 to ", kLongestToken,
                                                 " ASCII characters, with no space"));
}

// Its time depends on the length of `given` alone.
bool MatchesSecret(absl::string_view given, const std::string& secret) {
  if (secret.empty()) return false;
  volatile size_t differences = given.size() ^ secret.size();
  for (size_t i = 0; i < given.size(); ++i) {
    differences = differences | static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  }
  return differences == 0;
}

}  // namespace

absl::StatusOr<Access> Access::Load(const Files& files) {
  if (files.tls_cert.empty() != files.tls_key.empty())
    return absl::InvalidArgumentError("--tls-cert and --tls-key go together");
  if (!files.tls_client_ca.empty() && files.tls_cert.empty())
    return absl::InvalidArgumentError("--tls-client-ca needs --tls-cert and --tls-key");
  Access access;
  access.files_ = files;
  if (!files.tls_cert.empty()) {
    Tls& tls = access.tls_.emplace();
    BRACKET_ASSIGN_OR_RETURN(tls.cert, ReadOptionFile("--tls-cert", files.tls_cert));
    BRACKET_ASSIGN_OR_RETURN(tls.key, ReadOptionFile("--tls-key", files.tls_key));
    BRACKET_ASSIGN_OR_RETURN(tls.client_ca, ReadOptionFile("--tls-client-ca", files.tls_client_ca));
  }
  BRACKET_ASSIGN_OR_RETURN(access.token_, ReadToken("--token-file", files.token));
  BRACKET_ASSIGN_OR_RETURN(access.admin_token_, ReadToken("--admin-token-file", files.admin_token));
  if (!access.token_.empty() && access.token_ == access.admin_token_) {
    return absl::InvalidArgumentError(
        "--token-file and --admin-token-file hold the same token; --token-file alone allows "
        "queries and changes");
  }
  return access;
}

absl::Status Access::Check(std::string_view authorization, Need need) const {
  const bool needs_admin = need == Need::kChange && !admin_token_.empty();
  if (token_.empty() && !needs_admin) return absl::OkStatus();
  constexpr absl::string_view kScheme = "Bearer ";
  const absl::string_view header(authorization.data(), authorization.size());
  if (!absl::StartsWithIgnoreCase(header, kScheme)) {
    return absl::UnauthenticatedError(
        absl::StrCat("this call needs ", needs_admin ? "the admin" : "a",
                     " token, sent as \"authorization: Bearer TOKEN\""));
  }
  const absl::string_view given = absl::StripAsciiWhitespace(header.substr(kScheme.size()));
  const bool is_admin = MatchesSecret(given, admin_token_);
  const bool is_reader = MatchesSecret(given, token_);
  if (is_admin || (is_reader && !needs_admin)) return absl::OkStatus();
  if (is_reader) return absl::PermissionDeniedError("changing models needs the admin token");
  return absl::UnauthenticatedError("the token is not one that this server accepts");
}

}  // namespace bracket::server
