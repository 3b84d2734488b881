#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace bracket::cli {

// The lines of a file or a pipe, read as they are needed. A line ends in LF, CRLF or CR.
class LineReader {
 public:
  // Of the lines from the next one to the farthest one that is looked at.
  static constexpr size_t kMostBytesAhead = 16 << 20;

  // Does not close `descriptor`. `name` is for messages.
  LineReader(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

  // The line that comes `ahead` after the next, without its end or a byte-order mark. Valid until
  // the next call. Empty past the file's end, an error, or kMostBytesAhead.
  std::optional<std::string_view> Peek(size_t ahead = 0);
  // Whether Peek(0) would return at once. Waits up to `milliseconds` for input.
  bool Ready(int milliseconds);
  // Passes lines that were looked at.
  void Skip(size_t count = 1);

  // Why the lines ended early.
  const absl::Status& status() const { return status_; }
  // Of the next line, from 1.
  int64_t line_number() const { return line_number_; }
  // The bytes before the next line.
  int64_t position() const { return found_.empty() ? next_start_ : found_.front().start; }
  // "NAME:LINE: cause"
  std::string Message(int64_t line, const std::string& cause) const;

 private:
  struct Span {
    int64_t start;
    int64_t end;
  };

  // Finds one more line in what has been read.
  bool FindLine();
  bool ReadMore();

  const int descriptor_;
  const std::string name_;
  absl::Status status_;
  bool ended_ = false;
  int64_t line_number_ = 1;

  // Offsets are in the file.
  std::string buffer_;
  int64_t buffer_start_ = 0;
  std::deque<Span> found_;  // the lines that are found and not yet passed
  int64_t next_start_ = 0;  // of the line after those
  int64_t searched_ = 0;    // for its end, up to here
  bool after_cr_ = false;
};

}  // namespace bracket::cli
