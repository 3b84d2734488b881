#include "server/http/replies.h"

#include <google/protobuf/struct.pb.h>

#include <utility>

#include "absl/strings/escaping.h"
#include "server/errors.h"
#include "server/json.h"

namespace bracket::server::http {
namespace {

constexpr double kKeepAliveSeconds = 15;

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

std::string ErrorJson(const absl::Status& status) {
  std::string message(status.message());
  if (!google::protobuf::internal::IsStructurallyValidUTF8(message))
    message = absl::CHexEscape(message);
  return JsonObject({{"code", absl::StatusCodeToString(status.code())}, {"message", message}});
}

}  // namespace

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

bool EventWriter::Send(v1::Update update) {
  return Write("data: " + JsonLine(std::move(update)) + "\n");
}

bool EventWriter::KeepAlive() {
  return SecondsSince(last_write_) < kKeepAliveSeconds || Write(":\n\n");
}

bool EventWriter::Write(const std::string& text) {
  last_write_ = Clock::now();
  return write_(text);
}

Reply EventsReply(std::function<absl::Status(EventWriter&)> produce) {
  const auto stream = [produce = std::move(produce)](const Reply::Write& write) {
    EventWriter events(write);
    const absl::Status status = CatchBadAlloc([&] { return produce(events); });
    if (!status.ok()) write("event: failure\ndata: " + ErrorJson(status) + "\n");
  };
  return {.content_type = "text/event-stream",
          .stream = stream,
          .headers = {{"X-Accel-Buffering", "no"}}};  // or nginx would hold the events back
}

}  // namespace bracket::server::http
