#include "lib/io/network/lexer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"

namespace bracket {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

bool Token::Is(std::string_view keyword) const {
  return type == Type::kWord &&
         absl::EqualsIgnoreCase({text.data(), text.size()}, {keyword.data(), keyword.size()});
}

Lexer::Lexer(Source source, const Syntax& syntax) : source_(source), syntax_(syntax) {
  for (const uint8_t blank : std::string_view(" \t\n\v\f\r")) classes_[blank] = Class::kBlank;
  for (const uint8_t mark : syntax.marks) classes_[mark] = Class::kMark;
  classes_['"'] = Class::kQuote;
  classes_[static_cast<uint8_t>(syntax.line_comment[0])] = Class::kMayEndWord;
  classes_[static_cast<uint8_t>(kNoBreakSpace[0])] = Class::kMayEndWord;
  MoveTo(0);
}

Token Lexer::Take() { return std::exchange(next_, Scan()); }

void Lexer::MoveTo(int64_t at) {
  position_ = at;
  next_ = Scan();
}

bool Lexer::OpensComment(size_t at) const {
  if (ClassAt(at) != Class::kMayEndWord) return false;
  const std::string_view rest = source_.bytes.substr(at);
  return rest.starts_with(syntax_.line_comment) ||
         (syntax_.block_comments && rest.starts_with("/*"));
}

bool Lexer::IsNoBreakSpace(size_t at) const {
  return source_.bytes.substr(at).starts_with(kNoBreakSpace);
}

bool Lexer::ContinuesWord(size_t at) const {
  return ClassAt(at) == Class::kPlain ||
         (ClassAt(at) == Class::kMayEndWord && !OpensComment(at) && !IsNoBreakSpace(at));
}

void Lexer::SkipBlanksAndComments() {
  const std::string_view bytes = source_.bytes;
  while (position_ < bytes.size()) {
    if (ClassAt(position_) == Class::kBlank) {
      ++position_;
    } else if (IsNoBreakSpace(position_)) {
      position_ += kNoBreakSpace.size();
    } else if (!OpensComment(position_)) {
      return;
    } else if (bytes.substr(position_).starts_with(syntax_.line_comment)) {
      position_ = std::min(bytes.find_first_of("\r\n", position_), bytes.size());
    } else {
      const size_t close = bytes.find("*/", position_ + 2);
      if (close == std::string_view::npos) return;
      position_ = close + 2;
    }
  }
}

Token Lexer::Scan() {
  const std::string_view bytes = source_.bytes;
  const auto previous_end = static_cast<int64_t>(position_);
  SkipBlanksAndComments();
  const size_t start = position_;
  const auto at = static_cast<int64_t>(start);
  // The end of a file is reported on the line of its last token.
  if (start == bytes.size()) return {{{}, previous_end}, Token::Type::kEnd};
  if (ClassAt(start) == Class::kMark)
    return {{bytes.substr(position_++, 1), at}, Token::Type::kMark};
  size_t end = start + 1;
  if (ClassAt(start) == Class::kQuote) {
    while (end < bytes.size() && bytes[end] != '"')
      end += syntax_.escapes && bytes[end] == '\\' ? 2 : 1;
    if (end < bytes.size()) {
      position_ = end + 1;
      return {{bytes.substr(start + 1, end - start - 1), at}, Token::Type::kString};
    }
  } else if (!OpensComment(start)) {
    while (end < bytes.size() && ContinuesWord(end)) ++end;
    position_ = end;
    return {{bytes.substr(start, end - start), at}, Token::Type::kWord};
  }
  position_ = bytes.size();
  return {{bytes.substr(start), at}, Token::Type::kUnclosed};
}

absl::Status Lexer::Expect(char mark, const std::string& what) {
  return TakeIf(mark) ? absl::OkStatus() : Unexpected(what, Quoted({&mark, 1}));
}

absl::StatusOr<Word> Lexer::TakeName(const std::string& what) {
  if (!next_.IsName()) return Unexpected(what, "a name");
  return Word{Take()};
}

absl::Status Lexer::Unexpected(const std::string& what, const std::string& expected) const {
  std::string cause = "expected " + expected + ", found " + Quoted(next_.text);
  if (next_.type == Token::Type::kEnd) {
    cause = "the file ends where " + expected + " should follow; it may be truncated";
  } else if (next_.type == Token::Type::kUnclosed) {
    cause = next_.text[0] == '"' ? "a quote is never closed" : "a comment is never closed";
  } else if (next_.text.find('\0') != std::string_view::npos) {
    cause += " (UTF-16, or not text? save the file as UTF-8)";
  }
  return source_.Error(next_.at, what, cause);
}

}  // namespace bracket
