#include "lib/io/network/hugin.h"

#include <deque>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/io/network/builder.h"
#include "lib/io/network/lexer.h"
#include "lib/io/status_macros.h"

namespace bracket {
namespace {

constexpr Lexer::Syntax kNetSyntax = {.marks = "{}()=;|,", .line_comment = "%", .escapes = true};

// The attributes of a node that name its states.
struct StateAttributes {
  std::vector<Word> labels;
  std::vector<Word> values;
  Token subtype;
};

// Hugin leaves the labels empty where a state is a number, an interval or a truth value.
std::string NameOfUnlabelled(const StateAttributes& node, size_t state) {
  const auto value = [&](size_t i) { return std::string(node.values[i].text); };
  if (node.subtype.Is("interval") && node.values.size() == node.labels.size() + 1)
    return value(state) + " - " + value(state + 1);
  if (node.subtype.Is("number") && node.values.size() == node.labels.size()) return value(state);
  if (node.subtype.Is("boolean") && node.labels.size() == 2) return state == 0 ? "false" : "true";
  return std::to_string(state);
}

class HuginReader {
 public:
  HuginReader(Source source, const ReadOptions& options)
      : source_(source), lexer_(source, kNetSyntax), builder_(source, ReadAllowance(options)) {}

  absl::StatusOr<Parsed<Model>> Read() && {
    // One class without instances is a plain network.
    if (lexer_.TakeIf("class")) BRACKET_RETURN_IF_ERROR(ReadClass());
    while (lexer_.next().type != Token::Type::kEnd) BRACKET_RETURN_IF_ERROR(ReadItem());
    return std::move(builder_).Finish();
  }

 private:
  absl::Status ReadClass() {
    BRACKET_RETURN_IF_ERROR(lexer_.TakeName("class").status());
    BRACKET_RETURN_IF_ERROR(lexer_.Expect('{', "class"));
    while (!lexer_.TakeIf('}')) {
      const Token first = lexer_.Take();
      if (first.IsName() && lexer_.TakeIf('=')) {
        BRACKET_RETURN_IF_ERROR(SkipValue("class"));
      } else {
        lexer_.MoveTo(first.at);
        BRACKET_RETURN_IF_ERROR(ReadItem());
      }
    }
    return absl::OkStatus();
  }

  absl::Status ReadItem() {
    if (lexer_.TakeIf("net"))
      return ReadAttributes("net", [&](const Token& /*name*/) { return SkipValue("net"); });
    if (lexer_.TakeIf("potential")) return ReadPotential();
    lexer_.TakeIf("discrete");
    if (lexer_.TakeIf("node")) return ReadNode(NodeKind::kChance);
    if (lexer_.TakeIf("decision")) return ReadNode(NodeKind::kDecision);
    if (lexer_.TakeIf("utility")) return ReadNode(NodeKind::kUtility);
    constexpr std::pair<const char*, const char*> kUnsupported[] = {
        {"continuous", "continuous nodes"},
        {"function", "function nodes"},
        {"temporal", "dynamic networks"},
        {"class", "object-oriented networks"},
        {"instance", "object-oriented networks"}};
    for (const auto& [keyword, feature] : kUnsupported) {
      if (!lexer_.TakeIf(keyword)) continue;
      lexer_.TakeIf("node");
      return source_.Error(lexer_.next().at, absl::StrCat(keyword, " ", Quoted(lexer_.next().text)),
                           absl::StrCat(feature, " are not supported"));
    }
    return lexer_.Unexpected("NET", "net, node, decision, utility or potential");
  }

  // Reads { name = value; ... }. `read_value` gets each name, and takes the value and its
  // semicolon.
  template <typename ReadValue>
  absl::Status ReadAttributes(const std::string& what, ReadValue read_value) {
    BRACKET_RETURN_IF_ERROR(lexer_.Expect('{', what));
    while (!lexer_.TakeIf('}')) {
      if (lexer_.next().type != Token::Type::kWord || NameFault(lexer_.next().text) != nullptr)
        return lexer_.Unexpected(what, "an attribute or \"}\"");
      const Token name = lexer_.Take();
      BRACKET_RETURN_IF_ERROR(lexer_.Expect('=', what));
      BRACKET_RETURN_IF_ERROR(read_value(name));
    }
    return absl::OkStatus();
  }

  // Passes each word or string of a value to `take`. Brackets only group.
  template <typename Take>
  absl::Status ReadValue(const std::string& what, Take take) {
    for (int depth = 0; depth > 0 || !lexer_.TakeIf(';');) {
      if (lexer_.next().IsName()) {
        BRACKET_RETURN_IF_ERROR(take(lexer_.Take()));
      } else if (lexer_.next().Is('(')) {
        const int64_t at = lexer_.Take().at;
        if (++depth <= NetworkBuilder::kMaxNesting) continue;
        return source_.TooLarge(at, what,
                                absl::StrCat("brackets nest deeper than the limit of ", depth - 1));
      } else if (depth > 0 && lexer_.TakeIf(')')) {
        --depth;
      } else if (!lexer_.TakeIf(',')) {
        return lexer_.Unexpected(what, depth > 0 ? "a value or \")\"" : "a value or \";\"");
      }
    }
    return absl::OkStatus();
  }

  absl::Status SkipValue(const std::string& what) {
    return ReadValue(what, [](const Token& /*word*/) { return absl::OkStatus(); });
  }

  absl::Status ReadNode(NodeKind kind) {
    BRACKET_ASSIGN_OR_RETURN(const Word name, lexer_.TakeName("node"));
    const std::string what = "variable " + Quoted(name.text);
    StateAttributes node;
    BRACKET_RETURN_IF_ERROR(ReadAttributes(what, [&](const Token& attribute) {
      if (attribute.Is("subtype")) node.subtype = lexer_.next();
      if (!attribute.Is("states") && !attribute.Is("state_values")) return SkipValue(what);
      std::vector<Word>& list = attribute.Is("states") ? node.labels : node.values;
      if (!list.empty())
        return source_.Error(attribute.at, what, Quoted(attribute.text) + " is given twice");
      return ReadValue(what,
                       [&](const Token& word) { return builder_.AppendName(what, word, list); });
    }));
    std::deque<std::string> names;
    std::vector<Word> states;
    for (const Word& label : node.labels) {
      names.push_back(label.text.empty() ? NameOfUnlabelled(node, states.size())
                                         : absl::StrReplaceAll(std::string(label.text),
                                                               {{"\\\"", "\""}, {"\\\\", "\\"}}));
      states.push_back({names.back(), label.at});
    }
    return builder_.Declare(name, kind, states);
  }

  absl::StatusOr<NodeFamily> ReadHeading() {
    const std::string what = "potential";
    BRACKET_RETURN_IF_ERROR(lexer_.Expect('(', what));
    BRACKET_ASSIGN_OR_RETURN(const Word child, lexer_.TakeName(what));
    if (lexer_.next().IsName())
      return source_.Error(child.at, what, "a joint potential of several nodes is not supported");
    lexer_.TakeIf('|');
    std::vector<Word> parents;
    for (; lexer_.next().IsName(); lexer_.TakeIf(','))
      BRACKET_RETURN_IF_ERROR(builder_.AppendName(what, lexer_.Take(), parents));
    BRACKET_RETURN_IF_ERROR(lexer_.Expect(')', what));
    return builder_.Define(child, parents);
  }

  absl::Status ReadPotential() {
    BRACKET_ASSIGN_OR_RETURN(const NodeFamily family, ReadHeading());
    // A decision's data is a policy, which `meu` finds for itself.
    const bool decision = family.kind == NodeKind::kDecision;
    std::vector<double> entries;
    BRACKET_RETURN_IF_ERROR(ReadAttributes(family.what, [&](const Token& attribute) {
      if (decision || (!attribute.Is("data") && !attribute.Is("model_data")))
        return SkipValue(family.what);
      const bool data = attribute.Is("data");
      if (data && !entries.empty())
        return source_.Error(attribute.at, family.what, "\"data\" is given twice");
      return ReadValue(family.what, [&](const Token& word) {
        return data ? builder_.AppendEntry(family, word, entries)
                    : source_.Error(attribute.at, family.what,
                                    "model_data expressions are not supported");
      });
    }));
    return decision ? absl::OkStatus() : builder_.SetListedTable(family, std::move(entries));
  }

  Source source_;
  Lexer lexer_;
  NetworkBuilder builder_;
};

}  // namespace

absl::StatusOr<Parsed<Model>> ReadHuginNet(std::string_view bytes, std::string_view file_name,
                                           const ReadOptions& options) {
  return HuginReader({WithoutByteOrderMark(bytes), file_name}, options).Read();
}

}  // namespace bracket
