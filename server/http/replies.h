#pragma once

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "bracket/v1/bracket.pb.h"
#include "lib/runtime/stop.h"
#include "server/http/exchange.h"

namespace bracket::server::http {

Reply JsonReply(std::string json);

// A JSON object of strings.
std::string JsonObject(const Fields& fields);

// {"code": "NOT_FOUND", "message": "..."}, under the HTTP status that stands for the code.
Reply ErrorReply(const absl::Status& status);

// Writes server-sent events. Each call returns false once the client has gone.
class EventWriter {
 public:
  explicit EventWriter(const Reply::Write& write) : write_(write) {}

  bool Send(v1::Update update);
  // Sends a comment if the stream has been quiet for so long that a proxy might close it.
  bool KeepAlive();

 private:
  bool Write(const std::string& text);

  const Reply::Write& write_;
  Clock::time_point last_write_ = Clock::now();
};

// A stream of the events that `produce` sends. If it fails, the last event is named "failure" and
// holds the error as ErrorReply would.
Reply EventsReply(std::function<absl::Status(EventWriter&)> produce);

}  // namespace bracket::server::http
