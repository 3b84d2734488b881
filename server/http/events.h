#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <tuple>

#include "absl/status/status.h"
#include "bracket/v1/bracket.pb.h"
#include "lib/runtime/stop.h"
#include "server/http/exchange.h"

// Updates as server-sent events.
namespace bracket::server::http {

std::string EventText(const v1::Update& update);

// The texts of the latest watched updates, which all watchers ask for at about the same time.
// Thread-safe.
class EventTexts {
 public:
  std::string Of(const v1::Update& update);

 private:
  std::mutex mutex_;
  std::map<std::tuple<std::string, double, v1::Outcome>, std::string> texts_;
};

// Gathers events into few writes. Both calls return false once the client has gone.
class EventWriter {
 public:
  explicit EventWriter(const Reply::Write& write) : write_(write) {}

  bool Add(const std::string& event);
  // With nothing to send, it sends a comment now and then, so that proxies keep the stream open.
  bool Flush();

 private:
  const Reply::Write& write_;
  std::string unsent_;
  Clock::time_point last_write_ = Clock::now();
};

// A stream of the events that `produce` adds. If it fails, the last event is named "failure" and
// holds the error.
Reply EventsReply(std::function<absl::Status(EventWriter&)> produce);

}  // namespace bracket::server::http
