#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace bracket {

// A cursor over the blank-separated words of a text file, which also words its readers' errors.
// It skips a UTF-8 byte order mark, `#` comments and `/* */` comments. A copy is a bookmark.
class Tokens {
 public:
  static constexpr int64_t kMaxInt = std::numeric_limits<int>::max();

  // Both views must outlive this object.
  Tokens(std::string_view bytes, std::string_view file_name);

  static bool IsBlank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

  // Empty at the end of the file.
  std::string_view Next();
  // The next token, if it is a whole number from `low` to `high`. If not, NotInteger says why.
  // `low` is not negative.
  std::optional<int64_t> NextInteger(int64_t low, int64_t high) {
    const int64_t value = NextDigits();
    if (value >= low && value <= high) return value;
    low_ = low;
    high_ = high;
    return std::nullopt;
  }
  std::string_view last() const { return last_; }

  // For loops that scan the text themselves.
  std::string_view rest() const { return {next_, bytes_.data() + bytes_.size()}; }
  void SkipTo(const char* position) { next_ = position; }

  // Whether it is safe to allocate for `count` more tokens: the file may well be that long. It is
  // lenient by a few, so that a small file that was cut short is reported at the cut.
  bool MayHold(double count) const { return count <= 0.5 * rest().size() + 1024; }

  // These place a message at the last token. `what` is the thing that was being read.
  std::string Message(const std::string& what, const std::string& cause) const;
  absl::Status Error(const std::string& what, const std::string& cause) const;
  absl::Status Unexpected(const std::string& what, const std::string& expected) const;
  absl::Status NotInteger(const std::string& what) const;
  absl::Status CannotHold(const std::string& what, const std::string& promise) const;
  // The last token in quotes, cut short and escaped so that it is safe to print.
  std::string QuotedLast() const;

 private:
  void SkipBlanksAndComments();
  // Negative unless the next token is a whole number.
  int64_t NextDigits();

  std::string_view bytes_;
  std::string_view file_name_;
  const char* next_;
  std::string_view last_;
  int64_t low_ = 0;  // of the last NextInteger that failed
  int64_t high_ = 0;
};

}  // namespace bracket
