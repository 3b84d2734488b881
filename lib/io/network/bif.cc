#include "lib/io/network/bif.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "lib/io/network/bif_block.h"
#include "lib/io/network/builder.h"
#include "lib/io/network/lexer.h"
#include "lib/io/status_macros.h"

namespace bracket {
namespace {

bool BeginsStatement(std::string_view line) {
  if (line.starts_with('}') || line.starts_with('(')) return true;
  const std::string_view word(line.begin(),
                              std::find_if_not(line.begin(), line.end(), absl::ascii_isalnum));
  const Token token = {{word}, Token::Type::kWord};
  return token.Is("property") || token.Is("type") || token.Is("table") || token.Is("default");
}

// The size of a property's free text. It runs to a semicolon outside quotes or, where that was
// left out, to a line that begins another statement, which must not be swallowed.
size_t PropertySize(std::string_view text) {
  for (size_t at = 0;;) {
    at = text.find_first_of(";\"\r\n", at);
    if (at == std::string_view::npos) return text.size();
    if (text[at] == ';') return at;
    if (text[at] == '"') {
      const size_t close = text.find_first_of("\"\r\n", at + 1);
      at = 1 + (close != std::string_view::npos && text[close] == '"' ? close : at);
    } else {
      at = std::min(text.find_first_not_of(" \t\r\n\xC2\xA0", at), text.size());
      if (BeginsStatement(text.substr(at))) return at;
    }
  }
}

class BifReader {
 public:
  BifReader(Source source, const ReadOptions& options)
      : source_(source), lexer_(source, kBifSyntax), builder_(source, ReadAllowance(options)) {}

  absl::StatusOr<Parsed<Model>> Read() && {
    // Blocks come in any order, so one that names a later variable is read at the end.
    std::vector<int64_t> postponed;
    while (lexer_.next().type != Token::Type::kEnd) {
      if (lexer_.TakeIf("network")) {
        BRACKET_RETURN_IF_ERROR(ReadNetwork());
      } else if (lexer_.TakeIf("variable")) {
        BRACKET_RETURN_IF_ERROR(ReadVariable());
      } else if (lexer_.TakeIf("probability")) {
        const int64_t at = lexer_.next().at;
        BRACKET_ASSIGN_OR_RETURN(const std::vector<Word> names, ReadHeading());
        const auto declared = [&](const Word& name) { return builder_.IsDeclared(name.text); };
        if (std::all_of(names.begin(), names.end(), declared)) {
          BRACKET_RETURN_IF_ERROR(ReadProbability(names));
        } else {
          postponed.push_back(at);
          SkipBlock();
        }
      } else if (!lexer_.TakeIf(';')) {
        return lexer_.Unexpected("BIF", "network, variable or probability");
      }
    }
    for (const int64_t at : postponed) {
      lexer_.MoveTo(at);
      BRACKET_ASSIGN_OR_RETURN(const std::vector<Word> names, ReadHeading());
      BRACKET_RETURN_IF_ERROR(ReadProbability(names));
    }
    // The program that writes noisy-MAX nodes gives no block to a variable that has no arcs.
    if (!builder_.model().noisy_nodes.empty()) builder_.MakeLoneVariablesUniform();
    return std::move(builder_).Finish();
  }

 private:
  // Takes the property that comes next, and returns its text.
  Word TakeProperty() {
    const int64_t at = lexer_.next().at + std::ssize(lexer_.next().text);
    const std::string_view rest = source_.bytes.substr(at);
    const std::string_view text = rest.substr(0, PropertySize(rest));
    lexer_.MoveTo(at + std::ssize(text));
    return {text, at};
  }

  // Stops at the next statement that is not a property.
  void SkipProperties() {
    do {
      while (lexer_.next().Is("property")) TakeProperty();
    } while (lexer_.TakeIf(';'));
  }

  void SkipBlock() {
    for (SkipProperties(); lexer_.next().type != Token::Type::kEnd; SkipProperties()) {
      // A state in a row's label may be called "property".
      const bool label = lexer_.next().Is('(');
      while (label && lexer_.next().type != Token::Type::kEnd && !lexer_.next().Is(')'))
        lexer_.Take();
      if (lexer_.Take().Is('}')) return;
    }
  }

  absl::Status ReadNetwork() {
    while (lexer_.next().IsName()) lexer_.Take();
    BRACKET_RETURN_IF_ERROR(lexer_.Expect('{', "network"));
    SkipProperties();
    return lexer_.Expect('}', "network");
  }

  // Reads names up to `close`. Commas are optional; but if there are more than `count` words, the
  // commas are taken to part names that have blanks in them.
  absl::Status ReadNames(const std::string& what, char close, size_t count,
                         std::vector<Word>& names) {
    names.clear();
    phrases_.clear();
    for (bool joins = false; !lexer_.TakeIf(close);) {
      if (lexer_.TakeIf(',') || lexer_.TakeIf('|')) {
        joins = false;
        continue;
      }
      if (!lexer_.next().IsName())
        return lexer_.Unexpected(what, "a name or " + Quoted({&close, 1}));
      const Token name = lexer_.Take();
      BRACKET_RETURN_IF_ERROR(builder_.AppendName(what, name, names));
      const bool bare = name.type == Token::Type::kWord;
      if (joins && bare) {
        phrases_.back().text = {phrases_.back().text.begin(), name.text.end()};
      } else {
        phrases_.push_back(name);
      }
      joins = bare;
    }
    if (phrases_.size() == count) names = phrases_;
    return absl::OkStatus();
  }

  absl::Status ReadVariable() {
    BRACKET_ASSIGN_OR_RETURN(const Word name, lexer_.TakeName("variable"));
    const std::string what = "variable " + Quoted(name.text);
    BRACKET_RETURN_IF_ERROR(lexer_.Expect('{', what));
    SkipProperties();
    if (!lexer_.TakeIf("type")) return lexer_.Unexpected(what, "type or property");
    if (lexer_.next().Is("continuous"))
      return source_.Error(lexer_.next().at, what, "continuous variables are not supported");
    if (!lexer_.TakeIf("discrete")) return lexer_.Unexpected(what, "discrete");
    BRACKET_RETURN_IF_ERROR(lexer_.Expect('[', what));
    size_t count = 0;
    if (!absl::SimpleAtoi(std::string(lexer_.next().text), &count))
      return lexer_.Unexpected(what, "the number of states");
    const int64_t count_at = lexer_.Take().at;
    BRACKET_RETURN_IF_ERROR(lexer_.Expect(']', what));
    BRACKET_RETURN_IF_ERROR(lexer_.Expect('{', what));
    BRACKET_RETURN_IF_ERROR(ReadNames(what, '}', count, states_));
    if (states_.size() != count) {
      return source_.Error(
          count_at, what,
          absl::StrCat("it declares ", count, " states, and lists ", states_.size()));
    }
    SkipProperties();
    BRACKET_RETURN_IF_ERROR(lexer_.Expect('}', what));
    return builder_.Declare(name, NodeKind::kChance, states_);
  }

  // The child, then its parents.
  absl::StatusOr<std::vector<Word>> ReadHeading() {
    const std::string what = "probability";
    const int64_t at = lexer_.next().at;
    BRACKET_RETURN_IF_ERROR(lexer_.Expect('(', what));
    std::vector<Word> names;
    BRACKET_RETURN_IF_ERROR(ReadNames(what, ')', 0, names));
    if (names.empty()) return source_.Error(at, what, "it names no variable");
    return names;
  }

  absl::Status ReadProbability(std::span<const Word> names) {
    BRACKET_ASSIGN_OR_RETURN(const NodeFamily family, builder_.Define(names[0], names.subspan(1)));
    BRACKET_RETURN_IF_ERROR(lexer_.Expect('{', family.what));
    BifBlock block;
    while (!lexer_.TakeIf('}')) BRACKET_RETURN_IF_ERROR(ReadStatement(family, block));
    return SetFromBlock(block, family, source_, builder_);
  }

  absl::Status ReadStatement(const NodeFamily& family, BifBlock& block) {
    const Token first = lexer_.next();
    if (first.Is('(')) return ReadRow(family, block);
    if (first.Is("property")) return ReadFunction(family, TakeProperty(), block);
    if (lexer_.TakeIf(';')) return absl::OkStatus();
    const bool table = first.Is("table");
    if (!table && !first.Is("default"))
      return lexer_.Unexpected(family.what, "a row, table, default, property or \"}\"");
    std::vector<double>& entries = table ? block.table : block.default_row;
    const char* const list = table ? "the table" : "the default row";
    if (!entries.empty())
      return source_.Error(first.at, family.what, absl::StrCat(list, " is given twice"));
    lexer_.Take();
    return ReadEntries(family, first.at, list, (table ? family.rows : 1) * family.states, entries);
  }

  // Of all properties, only `function` bears on the numbers.
  absl::Status ReadFunction(const NodeFamily& family, Word property, BifBlock& block) {
    Lexer words({property.text}, {.marks = "=", .line_comment = "//", .block_comments = true});
    if (!words.TakeIf("function")) return absl::OkStatus();
    words.TakeIf('=');
    if (!words.next().Is("max")) {
      return source_.Error(property.at, family.what,
                           "function " + Quoted(words.next().text) + " is not supported; max is");
    }
    block.noisy = true;
    return absl::OkStatus();
  }

  absl::Status ReadRow(const NodeFamily& family, BifBlock& block) {
    const int64_t at = lexer_.Take().at;
    const size_t parents = family.parents.size();
    BRACKET_RETURN_IF_ERROR(ReadNames(family.what, ')', parents, states_));
    BRACKET_RETURN_IF_ERROR(
        builder_.CheckCount(family, at, "the row's label", states_.size(), 1.0 * parents));
    for (size_t i = 0; i < parents; ++i) {
      BRACKET_ASSIGN_OR_RETURN(const int state,
                               builder_.FindState(family, family.parents[i], states_[i]));
      block.row_states.push_back(state);
    }
    block.row_places.push_back(at);
    return ReadEntries(family, at, "the row", family.states, block.row_entries);
  }

  // Appends `count` numbers, which a semicolon ends.
  absl::Status ReadEntries(const NodeFamily& family, int64_t at, const char* list, double count,
                           std::vector<double>& entries) {
    const size_t before = entries.size();
    while (!lexer_.TakeIf(';')) {
      if (lexer_.TakeIf(',')) continue;
      if (lexer_.next().type != Token::Type::kWord)
        return lexer_.Unexpected(family.what, "a number or \";\"");
      BRACKET_RETURN_IF_ERROR(builder_.AppendEntry(family, lexer_.Take(), entries));
    }
    return builder_.CheckCount(family, at, list, entries.size() - before, count);
  }

  Source source_;
  Lexer lexer_;
  NetworkBuilder builder_;
  // Scratch lists, kept so that a row allocates nothing.
  std::vector<Word> states_;
  std::vector<Word> phrases_;
};

}  // namespace

absl::StatusOr<Parsed<Model>> ReadBif(std::string_view bytes, std::string_view file_name,
                                      const ReadOptions& options) {
  return BifReader({WithoutByteOrderMark(bytes), file_name}, options).Read();
}

}  // namespace bracket
