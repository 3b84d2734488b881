#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace spdlog {
class logger;
namespace details {
class thread_pool;
}
}  // namespace spdlog

namespace bracket::server {

// One JSON object, which begins with the time, the level and the event.
class LogLine {
 public:
  LogLine(const char* level, const char* event);

  // `text` may be any bytes. It is escaped and cut short, and left out if it is empty.
  LogLine& Text(const char* key, std::string_view text);
  // One that is not finite is left out.
  LogLine& Number(const char* key, double number);

  std::string Json() const { return text_ + "}"; }

 private:
  std::string text_;
};

// Writes lines on a thread of its own. If the reader stalls, the oldest are dropped, and only the
// destructor waits for it. Thread-safe.
class Log {
 public:
  explicit Log(FILE* file);
  ~Log();

  void Write(const LogLine& line) { WritePlain(line.Json()); }
  void WritePlain(std::string_view line);
  int64_t dropped_lines() const;

 private:
  std::shared_ptr<spdlog::details::thread_pool> writer_;
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace bracket::server
