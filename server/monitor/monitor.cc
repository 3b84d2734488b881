#include "server/monitor/monitor.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "server/monitor/metrics.h"

namespace bracket::server {
namespace {

// "TASK_MPE" is "mpe". An unknown value has an empty name.
std::string WordOf(const std::string& enum_name, std::string_view prefix) {
  return enum_name.empty() ? "unspecified" : absl::AsciiStrToLower(enum_name.substr(prefix.size()));
}

std::string WordOf(const absl::Status& status) {
  return absl::AsciiStrToLower(absl::StatusCodeToString(status.code()));
}

std::string_view MessageOf(const absl::Status& status) {
  return {status.message().data(), status.message().size()};
}

double ToMicroseconds(double seconds) { return std::round(seconds * 1e6) / 1e6; }

void AddAnswer(const v1::Update& last, LogLine& line) {
  if (last.stop_reason() != v1::STOP_REASON_UNSPECIFIED)
    line.Text("stop_reason", WordOf(v1::StopReason_Name(last.stop_reason()), "STOP_REASON_"));
  line.Text("digest", last.model_digest())
      .Number("log_lower", last.log_lower())
      .Number("log_upper", last.log_upper());
  if (last.has_utility_lower())
    line.Number("utility_lower", last.utility_lower())
        .Number("utility_upper", last.utility_upper());
}

class Monitor final : public Observer {
 public:
  explicit Monitor(Log& log) : log_(log) {}

  void OnQuery(const QueryEvent& event) override {
    constexpr const char* kCalls[] = {"solve", "batch", "compile", "bucket_errors"};
    const char* const call = kCalls[static_cast<int>(event.call)];
    const std::string task = WordOf(v1::Task_Name(event.task), "TASK_");
    const std::string outcome = event.last
                                    ? WordOf(v1::Outcome_Name(event.last->outcome()), "OUTCOME_")
                                    : WordOf(event.status);
    metrics_.CountQuery(event, call, task, outcome);
    LogLine line(event.status.ok() ? "info" : "warning", "query");
    line.Text("call", call)
        .Text("id", event.id)
        .Text("peer", event.peer)
        .Text("model", event.model)
        .Text("task", task)
        .Text("outcome", outcome)
        .Text("error", MessageOf(event.status))
        .Number("seconds", ToMicroseconds(event.seconds))
        .Number("queue_seconds", ToMicroseconds(event.queue_seconds));
    if (event.call == QueryEvent::Call::kBatch)
      line.Number("cases", static_cast<double>(event.answers));
    if (event.last) AddAnswer(*event.last, line);
    log_.Write(line);
  }

  void OnModelChange(const ModelEvent& event) override {
    constexpr const char* kChanges[] = {"found", "load", "unload"};
    const char* const change = kChanges[static_cast<int>(event.change)];
    metrics_.CountChange(change, WordOf(event.status));
    LogLine line(event.status.ok() ? "info" : "warning", "model");
    line.Text("change", change)
        .Text("peer", event.peer)
        .Text("model", event.name)
        .Text("outcome", WordOf(event.status))
        .Text("error", MessageOf(event.status));
    if (event.loaded) {
      line.Text("digest", event.loaded->model().digest())
          .Number("bytes", static_cast<double>(event.loaded->model().size_bytes()))
          .Text("storage", WordOf(v1::Storage_Name(event.loaded->storage()), "STORAGE_"));
    }
    log_.Write(line);
  }

  void OnDenied(std::string_view peer, std::string_view call, const absl::Status& why) override {
    metrics_.CountDenial();
    log_.Write(LogLine("warning", "denied")
                   .Text("call", call)
                   .Text("peer", peer)
                   .Text("outcome", WordOf(why)));
  }

  std::string MetricsText(const Service& service) override {
    return metrics_.Text(service, log_.dropped_lines());
  }

 private:
  Log& log_;
  Metrics metrics_;
};

}  // namespace

std::unique_ptr<Observer> MakeMonitor(Log& log) { return std::make_unique<Monitor>(log); }

}  // namespace bracket::server
