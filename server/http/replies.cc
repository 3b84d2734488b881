#include "server/http/replies.h"

#include <google/protobuf/struct.pb.h>

#include <utility>

#include "absl/strings/escaping.h"
#include "lib/io/source.h"
#include "server/json.h"

namespace bracket::server::http {
namespace {

// As google.rpc.Code has them.
int HttpStatus(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kFailedPrecondition:
      return 400;
    case absl::StatusCode::kUnauthenticated:
      return 401;
    case absl::StatusCode::kPermissionDenied:
      return 403;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kAlreadyExists:
      return 409;
    case absl::StatusCode::kResourceExhausted:
      return 429;
    case absl::StatusCode::kUnavailable:
      return 503;
    case absl::StatusCode::kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

}  // namespace

std::string ErrorJson(const absl::Status& status) {
  std::string message(status.message());
  if (!IsUtf8(message)) message = absl::CHexEscape(message);
  return JsonObject({{"code", absl::StatusCodeToString(status.code())}, {"message", message}});
}

Reply JsonReply(std::string json) {
  return {.content_type = "application/json", .body = std::move(json)};
}

std::string JsonObject(const Fields& fields) {
  google::protobuf::Struct object;
  for (const auto& [name, text] : fields) (*object.mutable_fields())[name].set_string_value(text);
  return JsonLine(object);
}

Reply ErrorReply(const absl::Status& status) {
  Reply reply = JsonReply(ErrorJson(status));
  reply.status = HttpStatus(status.code());
  if (absl::IsUnauthenticated(status)) reply.headers["WWW-Authenticate"] = "Bearer";
  return reply;
}

}  // namespace bracket::server::http
