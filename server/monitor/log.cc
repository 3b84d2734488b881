#include "server/monitor/log.h"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <cmath>
#include <iterator>

#include "absl/strings/escaping.h"
#include "absl/time/clock.h"
#include "lib/io/source.h"

namespace bracket::server {
namespace {

void AppendJsonText(std::string_view text, std::string& json) {
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < 0x20 || c == 0x7f) {
      fmt::format_to(std::back_inserter(json), "\\u{:04x}", static_cast<int>(c));
      continue;
    }
    if (c == '"' || c == '\\') json += '\\';
    json += c;
  }
}

}  // namespace

LogLine::LogLine(const char* level, const char* event)
    : text_(fmt::format(R"({{"time":"{}","level":"{}","event":"{}")",
                        absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone()),
                        level, event)) {}

LogLine& LogLine::Text(const char* key, std::string_view text) {
  constexpr size_t kLongest = 600;
  if (text.empty()) return *this;
  size_t length = std::min(text.size(), kLongest);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  text_.append(",\"").append(key).append("\":\"");
  if (IsUtf8({text.data(), length})) {
    AppendJsonText(text.substr(0, length), text_);
  } else {
    AppendJsonText(absl::CHexEscape({text.data(), length}), text_);
  }
  text_ += length < text.size() ? "...\"" : "\"";
  return *this;
}

LogLine& LogLine::Number(const char* key, double number) {
  if (std::isfinite(number)) fmt::format_to(std::back_inserter(text_), ",\"{}\":{}", key, number);
  return *this;
}

Log::Log(FILE* file) {
  constexpr size_t kMostWaitingLines = 4096;
  using Sink = spdlog::sinks::stdout_sink_base<spdlog::details::console_nullmutex>;
  writer_ = std::make_shared<spdlog::details::thread_pool>(kMostWaitingLines, 1);
  logger_ =
      std::make_shared<spdlog::async_logger>("bracketd", std::make_shared<Sink>(file), writer_,
                                             spdlog::async_overflow_policy::overrun_oldest);
  logger_->set_pattern("%v");
}

Log::~Log() = default;

void Log::WritePlain(std::string_view line) { logger_->log(spdlog::level::info, line); }

int64_t Log::dropped_lines() const { return static_cast<int64_t>(writer_->overrun_counter()); }

}  // namespace bracket::server
