#include "lib/io/xmlbif.h"

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/io/log_decimal.h"
#include "lib/kernel/log_sum.h"

namespace bracket {
namespace {

using Node = pugi::xml_node;

constexpr double kRowTolerance = 0.011;  // three thirds written with two digits still pass
constexpr double kLargestUtility = 1e100;

std::vector<Node> Children(Node parent, const char* tag, const char* older_tag = "") {
  std::vector<Node> found;
  for (const Node child : parent.children()) {
    if (child.type() != pugi::node_element) continue;
    if (absl::EqualsIgnoreCase(child.name(), tag) ||
        absl::EqualsIgnoreCase(child.name(), older_tag))
      found.push_back(child);
  }
  return found;
}

std::string Attribute(Node node, const char* name) {
  for (const pugi::xml_attribute attribute : node.attributes()) {
    if (absl::EqualsIgnoreCase(attribute.name(), name))
      return absl::AsciiStrToLower(attribute.value());
  }
  return "";
}

// Comments may cut an element's text into pieces.
std::string TextOf(Node node) {
  std::string text;
  for (const Node piece : node.children())
    absl::StrAppend(&text, text.empty() ? "" : " ", piece.value());
  return text;
}

std::string QuotedXml(absl::string_view text) {
  constexpr size_t kShown = 64;
  return absl::StrCat("\"", absl::Utf8SafeCEscape(text.substr(0, kShown)),
                      text.size() > kShown ? "...\"" : "\"");
}

// Some releases of aGrUM write <!- ... ->, which no XML parser takes.
void BlankMalformedComments(std::string& text) {
  for (size_t at = 0; (at = text.find("<!- ", at)) != std::string::npos;) {
    const size_t end = text.find("->", at);
    if (end == std::string::npos) return;
    for (; at < end + 2; ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
  }
}

class Reader {
 public:
  Reader(std::string_view bytes, std::string_view file_name)
      : bytes_(bytes), file_name_(file_name) {}

  absl::StatusOr<Parsed<Model>> Read() {
    std::string text(bytes_);
    BlankMalformedComments(text);
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer_inplace(
        text.data(), text.size(), pugi::parse_default | pugi::parse_trim_pcdata);
    if (!parsed)
      return absl::InvalidArgumentError(Message(parsed.offset, "XML", parsed.description()));
    const Node root = document.document_element();
    const std::vector<Node> networks = Children(root, "NETWORK");
    if (networks.size() != 1)
      return Error(root, "XMLBIF",
                   absl::StrCat("expected one NETWORK element, found ", networks.size()));
    version_ = Attribute(root, "VERSION");
    for (const Node variable : Children(networks[0], "VARIABLE")) {
      if (absl::Status status = Declare(variable); !status.ok()) return status;
    }
    if (declared_.empty()) return Error(networks[0], "NETWORK", "it has no VARIABLE");
    for (const Node definition : Children(networks[0], "DEFINITION", "PROBABILITY")) {
      if (absl::Status status = Define(definition); !status.ok()) return status;
    }
    if (absl::Status status = CheckWhole(); !status.ok()) return status;
    return Parsed<Model>{std::move(model_), std::move(warnings_)};
  }

 private:
  enum class Kind { kChance, kDecision, kUtility };
  struct Declared {
    Node node;
    std::string name;
    Kind kind;
    int index;          // among the model's variables, or its utilities
    int decision = -1;  // among the model's decisions
    bool defined = false;
    std::vector<int> parents;  // in declared_
  };

  std::string Message(ptrdiff_t offset, const std::string& what, const std::string& cause) const {
    const std::string_view before = bytes_.substr(0, std::max<ptrdiff_t>(offset, 0));
    return absl::StrCat(std::string(file_name_), ":",
                        1 + std::count(before.begin(), before.end(), '\n'), ": ", what, ": ",
                        cause);
  }

  absl::Status Error(Node node, const std::string& what, const std::string& cause) const {
    return absl::InvalidArgumentError(Message(node.offset_debug(), what, cause));
  }

  // The text of each node, which must be distinct names.
  absl::StatusOr<std::vector<std::string>> Names(const std::vector<Node>& nodes,
                                                 const std::string& what) const {
    std::vector<std::string> names;
    absl::flat_hash_set<std::string> seen;
    for (const Node node : nodes) {
      const std::string& name = names.emplace_back(TextOf(node));
      if (name.empty() || std::any_of(name.begin(), name.end(), absl::ascii_iscntrl)) {
        return Error(node, what,
                     absl::StrCat(node.name(), " ", QuotedXml(name),
                                  " is empty or holds a control character"));
      }
      if (!seen.insert(name).second)
        return Error(node, what, absl::StrCat(node.name(), " ", QuotedXml(name), " is repeated"));
    }
    return names;
  }

  absl::StatusOr<std::string> OnlyName(Node parent, const char* tag) const {
    const std::vector<Node> nodes = Children(parent, tag);
    if (nodes.size() != 1)
      return Error(parent, parent.name(),
                   absl::StrCat("expected one ", tag, ", found ", nodes.size()));
    const absl::StatusOr<std::vector<std::string>> names = Names(nodes, parent.name());
    if (!names.ok()) return names.status();
    return names->front();
  }

  absl::Status Declare(Node node) {
    const absl::StatusOr<std::string> name = OnlyName(node, "NAME");
    if (!name.ok()) return name.status();
    const std::string what = "variable " + QuotedXml(*name);
    if (!by_name_.emplace(*name, declared_.size()).second)
      return Error(node, what, "it is declared twice");
    const std::string type = Attribute(node, "TYPE");
    if (type == "utility") {
      declared_.push_back({node, *name, Kind::kUtility, static_cast<int>(model_.utilities.size())});
      model_.utilities.push_back({*name});
      return absl::OkStatus();
    }
    if (!type.empty() && type != "nature" && type != "chance" && type != "decision") {
      return Error(node, what,
                   absl::StrCat("TYPE ", QuotedXml(type), " is not nature, decision or utility"));
    }
    absl::StatusOr<std::vector<std::string>> states =
        Names(Children(node, "OUTCOME", "VALUE"), what);
    if (!states.ok()) return states.status();
    if (states->empty()) return Error(node, what, "it has no OUTCOME");
    const int variable = model_.variable_count();
    declared_.push_back({node, *name, Kind::kChance, variable});
    if (type == "decision") {
      declared_.back().kind = Kind::kDecision;
      declared_.back().decision = static_cast<int>(model_.decisions.size());
      model_.decisions.push_back({variable});
    }
    model_.domains.push_back(static_cast<int>(states->size()));
    model_.state_names.push_back(std::move(*states));
    model_.variable_names.push_back(*name);
    model_.variables_by_name.emplace(*name, variable);
    return absl::OkStatus();
  }

  absl::Status Define(Node node) {
    const absl::StatusOr<std::string> name = OnlyName(node, "FOR");
    if (!name.ok()) return name.status();
    const std::string what = "definition of " + QuotedXml(*name);
    if (!by_name_.contains(*name)) return Error(node, what, "no variable has this name");
    Declared& child = declared_[by_name_[*name]];
    if (std::exchange(child.defined, true)) return Error(node, what, "it is the second one");
    const absl::StatusOr<std::vector<std::string>> given = Names(Children(node, "GIVEN"), what);
    if (!given.ok()) return given.status();
    Scope scope;
    for (const std::string& parent : *given) {
      const auto found = by_name_.find(parent);
      if (found == by_name_.end())
        return Error(node, what, "GIVEN " + QuotedXml(parent) + " is not a variable");
      if (declared_[found->second].kind == Kind::kUtility) {
        return Error(node, what,
                     "GIVEN " + QuotedXml(parent) +
                         " is a utility; utilities are added up, and have no children");
      }
      child.parents.push_back(found->second);
      scope.push_back(declared_[found->second].index);
    }
    if (child.kind == Kind::kDecision) {
      model_.decisions[child.decision].informed_by = std::move(scope);
      return absl::OkStatus();
    }
    const std::vector<Node> tables = Children(node, "TABLE");
    if (tables.size() != 1)
      return Error(node, what, absl::StrCat("expected one TABLE, found ", tables.size()));
    if (child.kind == Kind::kChance) scope.push_back(child.index);
    absl::StatusOr<std::vector<double>> values =
        Entries(tables[0], what, TableSize(scope, model_.domains), child.kind);
    if (!values.ok()) return values.status();
    if (child.kind == Kind::kUtility) {
      model_.utilities[child.index] = {*name, std::move(scope), std::move(*values)};
      return absl::OkStatus();
    }
    return AddConditional(tables[0], what, {std::move(scope), std::move(*values)});
  }

  // Utilities as they are, and probabilities as logs.
  absl::StatusOr<std::vector<double>> Entries(Node table, const std::string& what, double count,
                                              Kind kind) const {
    const std::string text = TextOf(table);
    std::vector<double> values;
    for (const absl::string_view word :
         absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty())) {
      double& value = values.emplace_back();
      if (kind == Kind::kChance) {
        value = LogOfDecimal({word.data(), word.size()});
        if (!std::isnan(value)) continue;
      } else if (absl::SimpleAtod(word, &value) && std::abs(value) <= kLargestUtility) {
        continue;
      }
      return Error(
          table, what,
          absl::StrCat("entry ", values.size(), " is ", QuotedXml(word), ", and must be ",
                       kind == Kind::kChance ? "a non-negative number" : "a number within +-1e100",
                       absl::StrContains(word, ',')
                           ? " (blanks separate numbers, and the decimal mark is a point)"
                           : ""));
    }
    if (static_cast<double>(values.size()) == count) return values;
    return Error(table, what,
                 absl::StrCat("TABLE has ", values.size(), " entries, and needs ", count));
  }

  absl::Status AddConditional(Node table, const std::string& what, Factor factor) {
    std::vector<double>& values = factor.log_values;
    const size_t states = model_.domains[factor.scope.back()];
    const size_t rows = values.size() / states;
    // Version 0.2 has the child slowest. Its files do not always state a version.
    if (version_ == "0.2" ||
        (version_.empty() && absl::EqualsIgnoreCase(table.parent().name(), "PROBABILITY"))) {
      const std::vector<double> written = values;
      for (size_t i = 0; i < values.size(); ++i)
        values[i] = written[i % states * rows + i / states];
    }
    const bool diagram = !model_.decisions.empty() || !model_.utilities.empty();
    for (size_t row = 0; row < rows; ++row) {
      const std::span<double> entries = std::span(values).subspan(row * states, states);
      const double log_sum = LogSumExp(entries);
      if (std::abs(std::expm1(log_sum)) > kRowTolerance && (diagram || warnings_.empty())) {
        const std::string cause =
            absl::StrCat("row ", row + 1, " sums to ", std::exp(log_sum), ", not to 1");
        if (diagram) return Error(table, what, cause);
        warnings_.push_back(
            Message(table.offset_debug(), what, cause + "; all rows are used as written"));
      }
      if (!diagram) continue;
      for (double& entry : entries) entry -= log_sum;
    }
    model_.factors.push_back(std::move(factor));
    return absl::OkStatus();
  }

  absl::Status CheckWhole() const {
    std::vector<int> children(declared_.size());
    for (const Declared& variable : declared_) {
      if (!variable.defined && variable.kind != Kind::kDecision)
        return Error(variable.node, "variable " + QuotedXml(variable.name), "it has no DEFINITION");
      for (const int parent : variable.parents) ++children[parent];
    }
    // Taking away childless variables leaves the cycles and their ancestors.
    std::vector<int> childless;
    for (int i = 0; i < declared_.size(); ++i) {
      if (children[i] == 0) childless.push_back(i);
    }
    for (size_t next = 0; next < childless.size(); ++next) {
      for (const int parent : declared_[childless[next]].parents) {
        if (--children[parent] == 0) childless.push_back(parent);
      }
    }
    if (childless.size() == declared_.size()) return absl::OkStatus();
    // Each of those has a child that is left too, so going down for long enough ends on a cycle.
    std::vector<int> child_left(declared_.size());
    int on_cycle = 0;
    for (int i = 0; i < declared_.size(); ++i) {
      if (children[i] == 0) continue;
      on_cycle = i;
      for (const int parent : declared_[i].parents) child_left[parent] = i;
    }
    for (size_t step = 0; step < declared_.size(); ++step) on_cycle = child_left[on_cycle];
    return Error(declared_[on_cycle].node, "variable " + QuotedXml(declared_[on_cycle].name),
                 "it is its own ancestor");
  }

  const std::string_view bytes_;
  const std::string_view file_name_;
  std::string version_;
  std::vector<Declared> declared_;
  absl::flat_hash_map<std::string, int> by_name_;
  Model model_;
  std::vector<std::string> warnings_;
};

}  // namespace

absl::StatusOr<Parsed<Model>> ReadXmlBif(std::string_view bytes, std::string_view file_name,
                                         const ReadOptions& /*options*/) {
  return Reader(bytes, file_name).Read();
}

}  // namespace bracket
