#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "lib/io/source.h"

namespace bracket {

// A cursor over a CFN file's words and brackets. Commas and colons are blanks, the two kinds of
// bracket are alike, and quotes are needed only around a word that holds any of these.
class CfnTokens {
 public:
  // Both views must outlive this object.
  CfnTokens(std::string_view bytes, std::string_view file_name);

  bool AtOpen() const { return kind_ == Kind::kOpen; }
  bool AtClose() const { return kind_ == Kind::kClose; }
  bool AtEnd() const { return kind_ == Kind::kEnd; }
  bool AtWord() const { return kind_ == Kind::kWord || AtQuotedWord(); }
  bool AtQuotedWord() const { return kind_ == Kind::kQuoted; }

  // Of the current token.
  std::string_view text() const { return text_; }
  int64_t offset() const { return text_.data() - source_.bytes.data(); }
  std::string Name() const;  // with JSON's escapes decoded
  std::optional<int> Integer() const;

  void Advance();
  // Each advances only if the current token is what it asks for.
  bool TakeOpen() { return AdvanceIf(AtOpen()); }
  bool TakeClose() { return AdvanceIf(AtClose()); }
  bool TakeWord(std::string_view word) { return AdvanceIf(AtWord() && text_ == word); }

  const Source& source() const { return source_; }
  // These place a message at the current token. `what` is the thing that was being read.
  absl::Status Error(const std::string& what, const std::string& cause) const {
    return source_.Error(offset(), what, cause);
  }
  absl::Status Unexpected(const std::string& what, const std::string& expected) const;

 private:
  enum class Kind { kOpen, kClose, kWord, kQuoted, kUnclosedQuote, kEnd };

  bool AdvanceIf(bool wanted) {
    if (wanted) Advance();
    return wanted;
  }
  void SkipBlanksAndComments();

  Source source_;
  size_t next_ = 0;
  Kind kind_ = Kind::kEnd;
  std::string_view text_;
};

}  // namespace bracket
