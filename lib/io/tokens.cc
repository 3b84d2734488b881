#include "lib/io/tokens.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "lib/io/source.h"

namespace bracket {

Tokens::Tokens(std::string_view bytes, std::string_view file_name)
    : bytes_(WithoutByteOrderMark(bytes)), file_name_(file_name) {
  next_ = bytes_.data();
  last_ = bytes_.substr(0, 0);
}

void Tokens::SkipBlanksAndComments() {
  const char* const end = bytes_.data() + bytes_.size();
  while (next_ != end) {
    if (IsBlank(*next_)) {
      ++next_;
    } else if (*next_ == '#') {
      next_ = std::find_if(next_, end, [](char c) { return c == '\n' || c == '\r'; });
    } else if (*next_ == '/' && rest().starts_with("/*")) {
      const size_t close = rest().find("*/", 2);
      if (close == std::string_view::npos) return;  // left as a token, for the reader to refuse
      next_ += close + 2;
    } else {
      return;
    }
  }
}

std::string_view Tokens::Next() {
  const char* const previous_end = next_;
  SkipBlanksAndComments();
  const char* const end = bytes_.data() + bytes_.size();
  // The end of a file is reported on the line of its last token.
  if (next_ == end) return last_ = {previous_end, previous_end};
  const char* stop = next_;
  while (stop != end && !IsBlank(*stop) && *stop != '#') ++stop;
  last_ = {next_, stop};
  next_ = stop;
  return last_;
}

int64_t Tokens::NextDigits() {
  // One pass in the usual case: blanks, a few digits, a blank.
  constexpr ptrdiff_t kSafeDigits = 18;
  const char* const end = bytes_.data() + bytes_.size();
  const char* start = next_;
  while (start != end && IsBlank(*start)) ++start;
  const char* stop = start;
  uint64_t value = 0;
  for (; stop != end && *stop >= '0' && *stop <= '9'; ++stop) value = 10 * value + (*stop - '0');
  if (stop != end && IsBlank(*stop) && stop - start <= kSafeDigits) {
    last_ = {start, stop};
    next_ = stop;
    return static_cast<int64_t>(value);
  }

  std::string_view text = Next();
  if (text.starts_with('+')) text.remove_prefix(1);
  int64_t number = 0;
  const auto [number_end, error] = std::from_chars(text.data(), next_, number);
  return error == std::errc() && number_end == next_ ? number : -1;
}

std::string Tokens::Message(const std::string& what, const std::string& cause) const {
  return Source{bytes_, file_name_}.Message(last_.data() - bytes_.data(), what, cause);
}

absl::Status Tokens::Error(const std::string& what, const std::string& cause) const {
  return absl::InvalidArgumentError(Message(what, cause));
}

absl::Status Tokens::Unexpected(const std::string& what, const std::string& expected) const {
  if (bytes_.empty()) return Error(what, "the file is empty");
  if (last_.empty()) return Error(what, "the file ends here; it may be truncated");
  std::string cause = absl::StrCat("expected ", expected, ", found ", QuotedLast());
  if (std::any_of(last_.begin(), last_.end(), [](uint8_t c) { return c < ' ' || c > '~'; })) {
    cause += " (not plain ASCII: a typographic blank or sign, UTF-16, or a compressed file?)";
  } else if (last_.find(',') != std::string_view::npos) {
    cause += " (blanks separate numbers, and the decimal mark is a point)";
  }
  return Error(what, cause);
}

absl::Status Tokens::NotInteger(const std::string& what) const {
  if (low_ > high_ && !last_.empty()) return Error(what, "the model has none to choose from");
  if (low_ == high_) return Unexpected(what, absl::StrCat(low_));
  return Unexpected(what, absl::StrCat("a whole number from ", low_, " to ", high_));
}

absl::Status Tokens::CannotHold(const std::string& what, const std::string& promise) const {
  return Error(what, absl::StrCat("the remaining ", rest().size(), " bytes cannot hold ", promise,
                                  "; the file is truncated or its header is wrong"));
}

std::string Tokens::QuotedLast() const {
  constexpr size_t kShown = 32;
  return absl::StrCat("\"", absl::CHexEscape(std::string(last_.substr(0, kShown))),
                      last_.size() > kShown ? "...\"" : "\"");
}

}  // namespace bracket
