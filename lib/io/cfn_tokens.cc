#include "lib/io/cfn_tokens.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/io/tokens.h"

namespace bracket {
namespace {

bool SeparatesCfnWords(char c) { return Tokens::IsBlank(c) || c == ',' || c == ':'; }
bool OpensCfnList(char c) { return c == '{' || c == '['; }
bool ClosesCfnList(char c) { return c == '}' || c == ']'; }
bool EndsLine(char c) { return c == '\n' || c == '\r'; }

bool EndsCfnWord(std::string_view rest) {
  const char c = rest[0];
  return SeparatesCfnWords(c) || OpensCfnList(c) || ClosesCfnList(c) || c == '"' ||
         (c == '/' && rest.starts_with("//"));
}

}  // namespace

CfnTokens::CfnTokens(std::string_view bytes, std::string_view file_name)
    : source_{WithoutByteOrderMark(bytes), file_name}, text_(source_.bytes.substr(0, 0)) {
  Advance();
}

void CfnTokens::SkipBlanksAndComments() {
  const std::string_view bytes = source_.bytes;
  bool starts_line = next_ == 0;
  while (next_ < bytes.size()) {
    const std::string_view rest = bytes.substr(next_);
    if (SeparatesCfnWords(rest[0])) {
      starts_line |= EndsLine(rest[0]);
      ++next_;
    } else if (rest.starts_with("//") || rest.starts_with("# ") ||
               (starts_line && rest[0] == '#')) {
      next_ += std::find_if(rest.begin(), rest.end(), EndsLine) - rest.begin();
    } else {
      return;
    }
  }
}

void CfnTokens::Advance() {
  SkipBlanksAndComments();
  const std::string_view rest = source_.bytes.substr(next_);
  if (rest.empty()) {
    kind_ = Kind::kEnd;
    text_ = text_.substr(0, 0);  // the end of a file is reported on the line of its last token
    return;
  }
  size_t length = 1;
  if (rest[0] == '"') {
    for (; length < rest.size() && rest[length] != '"' && !EndsLine(rest[length]); ++length) {
      if (rest[length] == '\\' && length + 1 < rest.size()) ++length;
    }
    const bool closed = length < rest.size() && rest[length] == '"';
    kind_ = closed ? Kind::kQuoted : Kind::kUnclosedQuote;
    text_ = rest.substr(1, length - 1);
    next_ += length + closed;
    return;
  }
  kind_ = OpensCfnList(rest[0]) ? Kind::kOpen : ClosesCfnList(rest[0]) ? Kind::kClose : Kind::kWord;
  while (kind_ == Kind::kWord && length < rest.size() && !EndsCfnWord(rest.substr(length)))
    ++length;
  text_ = rest.substr(0, length);
  next_ += length;
}

std::string CfnTokens::Name() const {
  std::string name;
  if (!AtQuotedWord()) return std::string(text_);
  // JSON may escape a slash, which C does not.
  const std::string escaped =
      absl::StrReplaceAll({text_.data(), text_.size()}, {{R"(\\)", R"(\\)"}, {R"(\/)", "/"}});
  return absl::CUnescape(escaped, &name) ? name : std::string(text_);
}

std::optional<int> CfnTokens::Integer() const {
  int value = 0;
  if (!AtWord() || !absl::SimpleAtoi({text_.data(), text_.size()}, &value)) return std::nullopt;
  return value;
}

absl::Status CfnTokens::Unexpected(const std::string& what, const std::string& expected) const {
  if (source_.bytes.empty()) return Error(what, "the file is empty");
  if (AtEnd()) return Error(what, "the file ends here; it may be truncated");
  if (kind_ == Kind::kUnclosedQuote) return Error(what, "a quote is not closed on its line");
  return Error(what, absl::StrCat("expected ", expected, ", found ", Quoted(text_)));
}

}  // namespace bracket
