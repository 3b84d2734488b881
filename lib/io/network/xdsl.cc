#include "lib/io/network/xdsl.h"

#include <algorithm>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "lib/io/network/builder.h"
#include "lib/io/network/xml.h"
#include "lib/io/status_macros.h"

namespace bracket {
namespace {

class XdslReader {
 public:
  XdslReader(const XmlFile& file, const ReadAllowance& allowance)
      : file_(file), builder_(file.source(), allowance) {}

  absl::StatusOr<Parsed<Model>> Read() && {
    BRACKET_ASSIGN_OR_RETURN(const pugi::xml_node nodes,
                             file_.OnlyChild(file_.root(), "nodes", "XDSL"));
    if (const auto dynamic = Children(file_.root(), "dynamic"); !dynamic.empty())
      return file_.Error(dynamic[0], "<dynamic>", "dynamic networks are not supported");
    const pugi::xml_node genie = file_.root().child("extensions").child("genie");
    from_agrum_ = Attribute(genie, "app").text.starts_with("aGrUM");
    for (const pugi::xml_node node : nodes.children()) BRACKET_RETURN_IF_ERROR(Declare(node));
    for (const pugi::xml_node node : nodes.children())
      BRACKET_RETURN_IF_ERROR(HasTag(node, "mau") ? ReadWeightedSum(node) : Define(node));
    BRACKET_RETURN_IF_ERROR(ApplyWeights());
    BRACKET_ASSIGN_OR_RETURN(Parsed<Model> parsed, std::move(builder_).Finish());
    if (reversed_any_) {
      parsed.warnings.push_back(file_.source().Message(
          genie.offset_debug(), "XDSL",
          "aGrUM wrote this file, so its tables are read with the first parent fastest, as aGrUM "
          "2.3 writes them and unlike GeNIe"));
    }
    return parsed;
  }

 private:
  // A utility, or a `mau` node: a weighted sum of earlier terms.
  struct Term {
    Word name;
    bool is_sum = false;
    std::vector<int> parts;
    std::vector<double> weights;
    std::optional<double> weight_in_total;  // empty while no sum takes it in
  };

  static std::string LabelOf(pugi::xml_node node) {
    return "node " + Quoted(Attribute(node, "id").text);
  }

  absl::Status Declare(pugi::xml_node node) {
    if (!Attribute(node, "dynamic").text.empty())
      return file_.Error(node, LabelOf(node), "dynamic networks are not supported");
    if (HasTag(node, "mau")) return absl::OkStatus();
    NodeKind kind = NodeKind::kChance;
    if (HasTag(node, "decision")) {
      kind = NodeKind::kDecision;
    } else if (HasTag(node, "utility")) {
      kind = NodeKind::kUtility;
    } else if (node.type() != pugi::node_element) {
      return file_.Error(node, "<nodes>", "expected a node, found " + Quoted(node.value()));
    } else if (!HasTag(node, "cpt") && !HasTag(node, "deterministic") &&
               !HasTag(node, "noisymax")) {
      return file_.Error(node, LabelOf(node), Quoted(node.name()) + " nodes are not supported");
    }
    std::vector<Word> states;
    const std::string what = LabelOf(node);
    for (const pugi::xml_node state : Children(node, "state"))
      BRACKET_RETURN_IF_ERROR(builder_.AppendName(what, Attribute(state, "id"), states));
    return builder_.Declare(Attribute(node, "id"), kind, states);
  }

  // The words of the children with this tag, of which there may be none.
  absl::StatusOr<std::vector<Word>> Names(pugi::xml_node node, const char* tag) const {
    std::vector<Word> names;
    const std::string what = LabelOf(node);
    for (const pugi::xml_node list : Children(node, tag)) {
      BRACKET_RETURN_IF_ERROR(
          ForEachWord(list, [&](Word name) { return builder_.AppendName(what, name, names); }));
    }
    return names;
  }

  absl::StatusOr<std::vector<double>> Entries(pugi::xml_node node, const char* tag,
                                              const NodeFamily& family) const {
    BRACKET_ASSIGN_OR_RETURN(const pugi::xml_node list, file_.OnlyChild(node, tag, family.what));
    std::vector<double> entries;
    BRACKET_RETURN_IF_ERROR(
        ForEachWord(list, [&](Word word) { return builder_.AppendEntry(family, word, entries); }));
    return entries;
  }

  absl::Status Define(pugi::xml_node node) {
    const Word name = Attribute(node, "id");
    BRACKET_ASSIGN_OR_RETURN(std::vector<Word> parents, Names(node, "parents"));
    if (from_agrum_ && HasTag(node, "cpt") && parents.size() > 1) {
      std::reverse(parents.begin(), parents.end());
      reversed_any_ = true;
    }
    BRACKET_ASSIGN_OR_RETURN(const NodeFamily family, builder_.Define(name, parents));
    if (family.kind == NodeKind::kDecision) return absl::OkStatus();
    if (HasTag(node, "deterministic")) return ReadDeterministic(node, family);
    if (HasTag(node, "noisymax")) return ReadNoisyMax(node, family);
    const bool utility = family.kind == NodeKind::kUtility;
    if (utility) AddTerm({name});
    BRACKET_ASSIGN_OR_RETURN(std::vector<double> entries,
                             Entries(node, utility ? "utilities" : "probabilities", family));
    return builder_.SetListedTable(family, std::move(entries));
  }

  absl::Status ReadDeterministic(pugi::xml_node node, const NodeFamily& family) {
    BRACKET_RETURN_IF_ERROR(builder_.ReserveTable(family));
    BRACKET_ASSIGN_OR_RETURN(const pugi::xml_node list,
                             file_.OnlyChild(node, "resultingstates", family.what));
    std::vector<int> results;
    BRACKET_RETURN_IF_ERROR(ForEachWord(list, [&](Word name) -> absl::Status {
      BRACKET_ASSIGN_OR_RETURN(results.emplace_back(),
                               builder_.FindState(family, family.index, name));
      return absl::OkStatus();
    }));
    BRACKET_RETURN_IF_ERROR(builder_.CheckCount(family, list.offset_debug(), "<resultingstates>",
                                                results.size(), family.rows));
    std::vector<double> entries(results.size() * family.states, kLogZero);
    for (size_t row = 0; row < results.size(); ++row)
      entries[row * family.states + results[row]] = 0;
    return builder_.SetTable(family, std::move(entries));
  }

  absl::Status ReadNoisyMax(pugi::xml_node node, const NodeFamily& family) {
    BRACKET_ASSIGN_OR_RETURN(const std::vector<Word> strengths, Names(node, "strengths"));
    BRACKET_ASSIGN_OR_RETURN(const std::vector<double> listed, Entries(node, "parameters", family));
    BRACKET_ASSIGN_OR_RETURN(const int64_t rows, builder_.ReserveNoisy(family));
    BRACKET_RETURN_IF_ERROR(builder_.CheckCount(family, family.at, "<strengths>", strengths.size(),
                                                static_cast<double>(rows - 1)));
    BRACKET_RETURN_IF_ERROR(builder_.CheckCount(family, family.at, "<parameters>", listed.size(),
                                                static_cast<double>(rows) * family.states));
    // A parent's rows are listed by strength, and `strengths` says which state owns each.
    std::vector<double> by_state = listed;
    size_t start = 0;
    for (const int parent : family.parents) {
      std::vector<bool> seen(builder_.model().domains[parent]);
      for (size_t row = start; row < start + seen.size(); ++row) {
        size_t state = 0;
        if (!absl::SimpleAtoi(std::string(strengths[row].text), &state) || state >= seen.size() ||
            seen[state]) {
          return file_.source().Error(strengths[row].at, family.what,
                                      "<strengths> must list each state index of " +
                                          Quoted(builder_.model().variable_names[parent]) +
                                          " once, and has " + Quoted(strengths[row].text));
        }
        seen[state] = true;
        std::copy_n(&listed[row * family.states], family.states,
                    &by_state[(start + state) * family.states]);
      }
      start += seen.size();
    }
    return builder_.SetNoisy(family, by_state, /*first_is_strongest=*/true);
  }

  bool AddTerm(Term term) {
    const bool fresh = terms_by_name_.emplace(term.name.text, terms_.size()).second;
    terms_.push_back(std::move(term));
    return fresh;
  }

  absl::Status ReadWeightedSum(pugi::xml_node node) {
    const NodeFamily family = {
        .kind = NodeKind::kUtility, .what = LabelOf(node), .at = node.offset_debug()};
    if (!Children(node, "expression").empty())
      return file_.Error(node, family.what, "a mau expression is not supported; weights are");
    Term sum = {.name = Attribute(node, "id"), .is_sum = true};
    BRACKET_ASSIGN_OR_RETURN(const std::vector<Word> parents, Names(node, "parents"));
    for (const Word& parent : parents) {
      const auto found = terms_by_name_.find(parent.text);
      if (found == terms_by_name_.end()) {
        return file_.source().Error(
            parent.at, family.what,
            "parent " + Quoted(parent.text) +
                " is not an earlier utility; a mau node must be a weighted sum");
      }
      sum.parts.push_back(found->second);
    }
    BRACKET_ASSIGN_OR_RETURN(sum.weights, Entries(node, "weights", family));
    BRACKET_RETURN_IF_ERROR(builder_.CheckCount(family, family.at, "<weights>", sum.weights.size(),
                                                static_cast<double>(parents.size())));
    if (builder_.IsDeclared(sum.name.text) || !AddTerm(std::move(sum)))
      return file_.Error(node, family.what, "it is declared twice");
    return absl::OkStatus();
  }

  // The total utility is the sum of the terms that no `mau` node takes in.
  absl::Status ApplyWeights() {
    for (size_t i = terms_.size(); i-- > 0;) {
      const Term& term = terms_[i];
      const double weight = term.weight_in_total.value_or(1);
      if (!term.is_sum) BRACKET_RETURN_IF_ERROR(builder_.ScaleUtility(term.name, weight));
      for (size_t k = 0; k < term.parts.size(); ++k) {
        std::optional<double>& total = terms_[term.parts[k]].weight_in_total;
        total = total.value_or(0) + weight * term.weights[k];
      }
    }
    return absl::OkStatus();
  }

  const XmlFile& file_;
  NetworkBuilder builder_;
  bool from_agrum_ = false;
  bool reversed_any_ = false;
  std::vector<Term> terms_;
  absl::flat_hash_map<std::string_view, int> terms_by_name_;
};

}  // namespace

absl::StatusOr<Parsed<Model>> ReadXdsl(std::string_view bytes, std::string_view file_name,
                                       const ReadOptions& options) {
  return ReadXmlWith<XdslReader>(bytes, file_name, options);
}

}  // namespace bracket
