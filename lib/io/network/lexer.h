#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/source.h"

namespace bracket {

struct Token : Word {
  enum class Type {
    kEnd,
    kWord,
    kString,    // the text is what stands between the quotes
    kMark,      // one character of punctuation
    kUnclosed,  // a string or a comment that runs to the end of the file
  };
  Type type = Type::kEnd;

  bool Is(char mark) const { return type == Type::kMark && text[0] == mark; }
  // A bare word, in either letter case.
  bool Is(std::string_view keyword) const;
  bool IsName() const { return type == Type::kWord || type == Type::kString; }
};

// Cuts BIF or Hugin NET into tokens, one ahead of its reader. A word is a run of anything but
// blanks, quotes, marks and comments. The no-break space of text pasted from a page is a blank.
class Lexer {
 public:
  struct Syntax {
    std::string_view marks;
    std::string_view line_comment;
    bool block_comments = false;  // as in C
    bool escapes = false;         // a backslash keeps the next character in its string
  };

  Lexer(Source source, const Syntax& syntax);

  const Token& next() const { return next_; }
  Token Take();
  template <typename MarkOrKeyword>
  bool TakeIf(MarkOrKeyword expected) {
    if (!next_.Is(expected)) return false;
    Take();
    return true;
  }
  // Goes on from an offset in the source.
  void MoveTo(int64_t at);

  // In these, `what` is the thing being read.
  absl::Status Expect(char mark, const std::string& what);
  absl::StatusOr<Word> TakeName(const std::string& what);
  // An error at the next token.
  absl::Status Unexpected(const std::string& what, const std::string& expected) const;

 private:
  enum class Class : uint8_t { kPlain, kBlank, kMark, kQuote, kMayEndWord };

  Class ClassAt(size_t at) const { return classes_[static_cast<uint8_t>(source_.bytes[at])]; }
  bool OpensComment(size_t at) const;
  bool IsNoBreakSpace(size_t at) const;
  bool ContinuesWord(size_t at) const;
  // Stops at an unclosed comment.
  void SkipBlanksAndComments();
  Token Scan();

  Source source_;
  Syntax syntax_;
  std::array<Class, 256> classes_ = {};
  size_t position_ = 0;  // after next_
  Token next_;
};

}  // namespace bracket
