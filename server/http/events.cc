#include "server/http/events.h"

#include <utility>

#include "server/errors.h"
#include "server/http/replies.h"
#include "server/json.h"

namespace bracket::server::http {
namespace {

constexpr size_t kMostTexts = 512;
constexpr size_t kMostUnsentBytes = 16 << 10;
constexpr double kKeepAliveSeconds = 15;

}  // namespace

std::string EventText(const v1::Update& update) { return "data: " + JsonLine(update) + "\n"; }

std::string EventTexts::Of(const v1::Update& update) {
  const std::lock_guard lock(mutex_);
  if (texts_.size() >= kMostTexts) texts_.clear();
  std::string& text = texts_[{update.query_id(), update.elapsed_seconds(), update.outcome()}];
  if (text.empty()) text = EventText(update);
  return text;
}

bool EventWriter::Add(const std::string& event) {
  unsent_ += event;
  return unsent_.size() < kMostUnsentBytes || Flush();
}

bool EventWriter::Flush() {
  if (unsent_.empty() && SecondsSince(last_write_) < kKeepAliveSeconds) return true;
  last_write_ = Clock::now();
  return write_(unsent_.empty() ? ":\n\n" : std::exchange(unsent_, {}));
}

Reply EventsReply(std::function<absl::Status(EventWriter&)> produce) {
  const auto stream = [produce = std::move(produce)](const Reply::Write& write) {
    EventWriter events(write);
    const absl::Status status = CatchBadAlloc([&] { return produce(events); });
    if (!status.ok()) events.Add("event: failure\ndata: " + ErrorJson(status) + "\n");
    events.Flush();
  };
  return {.content_type = "text/event-stream",
          .stream = stream,
          .headers = {{"X-Accel-Buffering", "no"}}};  // or nginx would hold the events back
}

}  // namespace bracket::server::http
