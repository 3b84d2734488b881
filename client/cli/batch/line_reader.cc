#include "client/cli/batch/line_reader.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/io/source.h"

namespace bracket::cli {

std::optional<std::string_view> LineReader::Peek(size_t ahead) {
  while (found_.size() <= ahead) {
    if (!FindLine() && !ReadMore()) return std::nullopt;
  }
  const Span span = found_[ahead];
  const std::string_view line(buffer_.data() + (span.start - buffer_start_), span.end - span.start);
  return span.start == 0 ? WithoutByteOrderMark(line) : line;
}

bool LineReader::Ready(int milliseconds) {
  while (found_.empty() && !FindLine() && !ended_) {
    pollfd input = {.fd = descriptor_, .events = POLLIN};
    if (poll(&input, 1, milliseconds) <= 0) return false;
    ReadMore();
  }
  return true;
}

void LineReader::Skip(size_t count) {
  for (; count > 0; --count, ++line_number_) found_.pop_front();
}

std::string LineReader::Message(int64_t line, const std::string& cause) const {
  return absl::StrCat(name_, ":", line, ": ", cause);
}

bool LineReader::FindLine() {
  const int64_t buffer_end = buffer_start_ + std::ssize(buffer_);
  if (searched_ < buffer_end && std::exchange(after_cr_, false) &&
      buffer_[searched_ - buffer_start_] == '\n') {
    next_start_ = ++searched_;
  }
  const auto end = std::find_if(buffer_.begin() + (searched_ - buffer_start_), buffer_.end(),
                                [](char byte) { return byte == '\n' || byte == '\r'; });
  searched_ = buffer_start_ + (end - buffer_.begin());
  const bool unfinished = end == buffer_.end();
  if (unfinished && (!ended_ || !status_.ok() || next_start_ == buffer_end)) return false;
  found_.push_back({next_start_, searched_});
  after_cr_ = !unfinished && *end == '\r';
  next_start_ = searched_ += unfinished ? 0 : 1;
  return true;
}

bool LineReader::ReadMore() {
  constexpr size_t kReadBytes = 64 << 10;
  if (ended_) return false;
  buffer_.erase(0, position() - buffer_start_);
  buffer_start_ = position();
  const size_t kept = buffer_.size();
  if (kept > kMostBytesAhead) {
    if (!found_.empty()) return false;
    status_ = absl::InvalidArgumentError(Message(line_number_, "the line is longer than 16 MiB"));
    ended_ = true;
    return false;
  }
  buffer_.resize(kept + kReadBytes);
  const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor_, buffer_.data() + kept, kReadBytes));
  if (count < 0)
    status_ = absl::FailedPreconditionError(absl::StrCat(name_, ": ", std::strerror(errno)));
  buffer_.resize(kept + std::max<ssize_t>(count, 0));
  ended_ = count <= 0;
  return true;
}

}  // namespace bracket::cli
