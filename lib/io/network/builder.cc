#include "lib/io/network/builder.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "lib/io/log_decimal.h"
#include "lib/io/network/rows.h"
#include "lib/io/status_macros.h"

namespace bracket {
namespace {

constexpr double kLargestUtility = 1e100;

// A node on a cycle, if there is one. `Nodes` holds the `parents` of each.
template <typename Nodes>
std::optional<int> NodeOnCycle(const Nodes& nodes) {
  std::vector<int> children(nodes.size());
  for (const auto& node : nodes) {
    for (const int parent : node.parents) ++children[parent];
  }
  // Taking away childless nodes leaves the cycles and their ancestors.
  std::vector<int> childless;
  for (int i = 0; i < nodes.size(); ++i) {
    if (children[i] == 0) childless.push_back(i);
  }
  for (size_t next = 0; next < childless.size(); ++next) {
    for (const int parent : nodes[childless[next]].parents) {
      if (--children[parent] == 0) childless.push_back(parent);
    }
  }
  if (childless.size() == nodes.size()) return std::nullopt;
  // Each of those has a child that is left too, so going down for long enough ends on a cycle.
  std::vector<int> child_left(nodes.size());
  int on_cycle = 0;
  for (int i = 0; i < nodes.size(); ++i) {
    if (children[i] == 0) continue;
    on_cycle = i;
    for (const int parent : nodes[i].parents) child_left[parent] = i;
  }
  for (size_t step = 0; step < nodes.size(); ++step) on_cycle = child_left[on_cycle];
  return on_cycle;
}

// The sum by which to divide a row. One that is 1 to rounding leaves the values as they were typed.
double RowDivisor(std::span<const double> logs) {
  const double sum = SumOfRow(logs);
  return std::abs(sum - 1) < 1e-14 ? 1 : sum;
}

const char* NumberHint(std::string_view text) {
  if (!std::all_of(text.begin(), text.end(), absl::ascii_isascii))
    return " (not plain ASCII: a typographic blank or sign?)";
  return text.find(',') == std::string_view::npos
             ? ""
             : " (blanks separate numbers, and the decimal mark is a point)";
}

}  // namespace

const std::string& NetworkBuilder::NameOf(const Node& node) const {
  return node.kind == NodeKind::kUtility ? model_.utilities[node.index].name
                                         : model_.variable_names[node.index];
}

absl::Status NetworkBuilder::Reserve(int64_t at, const std::string& what, double bytes) {
  if (allowance_.Take(bytes)) return absl::OkStatus();
  return source_.TooLarge(at, what, allowance_.Refusal());
}

absl::Status NetworkBuilder::Declare(Word name, NodeKind kind, std::span<const Word> states) {
  const std::string what = "variable " + Quoted(name.text);
  if (const char* fault = NameFault(name.text))
    return source_.Error(name.at, what, absl::StrCat("its name ", fault));
  if (!nodes_by_name_.emplace(name.text, nodes_.size()).second)
    return source_.Error(name.at, what, "it is declared twice");
  // Lists and hash tables take about this much, beside the text of the names.
  constexpr double kNodeBytes = 400;
  constexpr double kStateBytes = 96;
  BRACKET_RETURN_IF_ERROR(Reserve(name.at, what, kNodeBytes + kStateBytes * states.size()));
  if (kind == NodeKind::kUtility) {
    nodes_.push_back({kind, static_cast<int>(model_.utilities.size()), name.at});
    model_.utilities.push_back({std::string(name.text)});
    return absl::OkStatus();
  }
  nodes_.push_back({kind, model_.variable_count(), name.at});
  return AddVariable(name, what, states);
}

absl::Status NetworkBuilder::AddVariable(Word name, const std::string& what,
                                         std::span<const Word> states) {
  if (states.empty()) return source_.Error(name.at, what, "it has no states");
  const int variable = model_.variable_count();
  model_.domains.push_back(static_cast<int>(states.size()));
  model_.variable_names.emplace_back(name.text);
  model_.variables_by_name.emplace(name.text, variable);
  std::vector<std::string>& names = model_.state_names.emplace_back();
  names.reserve(states.size());
  for (const Word& state : states) {
    const char* fault = NameFault(state.text);
    const int index = static_cast<int>(names.size());
    const std::string_view kept = names.emplace_back(state.text);
    if (!states_by_name_.try_emplace({variable, kept}, index).second) fault = "is repeated";
    if (fault != nullptr)
      return source_.Error(state.at, what, absl::StrCat("state ", Quoted(state.text), " ", fault));
  }
  return absl::OkStatus();
}

absl::StatusOr<NodeFamily> NetworkBuilder::Define(Word name, std::span<const Word> parents) {
  NodeFamily family = {.what = "definition of " + Quoted(name.text), .at = name.at};
  const auto found = nodes_by_name_.find(std::string(name.text));
  if (found == nodes_by_name_.end())
    return source_.Error(name.at, family.what, "no variable has this name");
  Node& node = nodes_[found->second];
  if (std::exchange(node.defined_at, name.at) >= 0)
    return source_.Error(name.at, family.what, "it is the second one");
  absl::flat_hash_map<int, int> mentions = {{found->second, 1}};
  for (const Word& parent : parents) {
    const auto known = nodes_by_name_.find(std::string(parent.text));
    const char* fault = nullptr;
    if (known == nodes_by_name_.end()) {
      fault = " is not a variable";
    } else if (nodes_[known->second].kind == NodeKind::kUtility) {
      fault = " is a utility; utilities are added up, and have no children";
    } else if (++mentions[known->second] > 1) {
      fault = known == found ? " is the node itself" : " is repeated";
    }
    if (fault != nullptr)
      return source_.Error(parent.at, family.what, "parent " + Quoted(parent.text) + fault);
    node.parents.push_back(known->second);
    family.parents.push_back(nodes_[known->second].index);
  }
  family.kind = node.kind;
  family.index = node.index;
  if (node.kind != NodeKind::kUtility) family.states = model_.domains[node.index];
  family.rows = TableSize(family.parents, model_.domains);
  return family;
}

absl::Status NetworkBuilder::AppendName(const std::string& what, Word name,
                                        std::vector<Word>& names) const {
  names.push_back(name);
  if (names.size() <= kMaxListed) return absl::OkStatus();
  return source_.TooLarge(name.at, what,
                          absl::StrCat("a list has more than the limit of ", kMaxListed, " names"));
}

absl::Status NetworkBuilder::AppendEntry(const NodeFamily& family, Word number,
                                         std::vector<double>& entries) const {
  // The table is counted once it is whole. Until then it only must not outgrow what is left.
  if (entries.size() == entries.capacity() &&
      !ReadAllowance(allowance_).Take(1.0 * sizeof(double) * entries.size())) {
    return source_.TooLarge(number.at, family.what, allowance_.Refusal());
  }
  double& entry = entries.emplace_back();
  const bool utility = family.kind == NodeKind::kUtility;
  if (utility) {
    if (absl::SimpleAtod(std::string(number.text), &entry) && std::abs(entry) <= kLargestUtility)
      return absl::OkStatus();
  } else if (entry = LogOfDecimal(number.text); !std::isnan(entry)) {
    return absl::OkStatus();
  }
  return source_.Error(
      number.at, family.what,
      absl::StrCat("expected ", utility ? "a number within +-1e100" : "a non-negative number",
                   ", found ", Quoted(number.text), NumberHint(number.text)));
}

absl::StatusOr<int> NetworkBuilder::FindState(const NodeFamily& family, int variable,
                                              Word state) const {
  const auto found = states_by_name_.find(std::pair(variable, state.text));
  if (found != states_by_name_.end()) return found->second;
  return source_.Error(
      state.at, family.what,
      Quoted(state.text) + " is not a state of " + Quoted(model_.variable_names[variable]));
}

absl::Status NetworkBuilder::CheckCount(const NodeFamily& family, int64_t at, const char* list,
                                        size_t found, double needed) const {
  if (static_cast<double>(found) == needed) return absl::OkStatus();
  return source_.Error(at, family.what,
                       absl::StrCat(list, " has ", found, found == 1 ? " entry" : " entries",
                                    ", and needs ", static_cast<int64_t>(std::min(needed, 1e18))));
}

absl::Status NetworkBuilder::ReserveTable(const NodeFamily& family) {
  if (family.parents.size() > kMaxTableParents) {
    return source_.TooLarge(family.at, family.what,
                            absl::StrCat("a table may have ", kMaxTableParents,
                                         " parents, and this has ", family.parents.size()));
  }
  const double entries = family.rows * family.states;
  return Reserve(family.at, absl::StrCat(family.what, ", a table of ", entries, " entries"),
                 entries * sizeof(double));
}

absl::Status NetworkBuilder::SetTable(const NodeFamily& family, std::vector<double> entries) {
  BRACKET_RETURN_IF_ERROR(
      CheckCount(family, family.at, "the table", entries.size(), family.rows * family.states));
  entries.shrink_to_fit();
  if (family.kind == NodeKind::kUtility) {
    model_.utilities[family.index].scope = family.parents;
    model_.utilities[family.index].values = std::move(entries);
    return absl::OkStatus();
  }
  model_.factors.push_back({family.parents, std::move(entries)});
  model_.factors.back().scope.push_back(family.index);
  factor_places_.push_back(family.at);
  return absl::OkStatus();
}

absl::Status NetworkBuilder::SetListedTable(const NodeFamily& family, std::vector<double> entries) {
  BRACKET_RETURN_IF_ERROR(ReserveTable(family));
  return SetTable(family, std::move(entries));
}

absl::StatusOr<int64_t> NetworkBuilder::ReserveNoisy(const NodeFamily& family) {
  int64_t rows = 1;
  for (const int parent : family.parents) rows += model_.domains[parent];
  BRACKET_RETURN_IF_ERROR(
      Reserve(family.at, family.what, static_cast<double>(rows) * family.states * sizeof(double)));
  return rows;
}

absl::Status NetworkBuilder::SetNoisy(const NodeFamily& family, std::span<const double> logs,
                                      bool first_is_strongest) {
  NoisyMax& node = model_.noisy_nodes.emplace_back(NoisyMax{
      .child = family.index, .parents = family.parents, .first_is_strongest = first_is_strongest});
  // The factored form holds only for true distributions, so these rows are always scaled.
  const auto take_row = [&](int parent, int state, std::vector<double>& probabilities) {
    const std::span<const double> row = logs.first(family.states);
    logs = logs.subspan(family.states);
    const double sum = RowDivisor(row);
    for (const double value : row) probabilities.push_back(std::exp(value) / sum);
    if (std::abs(sum - 1) <= kRowTolerance) return absl::OkStatus();
    const std::string label = parent < 0 ? "the leak"
                                         : "the row of " + Quoted(model_.variable_names[parent]) +
                                               " = " + Quoted(model_.state_names[parent][state]);
    return source_.Error(family.at, family.what,
                         absl::StrCat(label, " sums to ", sum, ", not to 1"));
  };
  for (const int parent : family.parents) {
    node.causes.emplace_back();
    for (int state = 0; state < model_.domains[parent]; ++state)
      BRACKET_RETURN_IF_ERROR(take_row(parent, state, node.causes.back()));
  }
  return take_row(-1, 0, node.leak);
}

absl::Status NetworkBuilder::ScaleUtility(Word name, double weight) {
  const Node& node = nodes_[nodes_by_name_.at(std::string(name.text))];
  for (double& value : model_.utilities[node.index].values) {
    value *= weight;
    if (std::abs(value) <= kLargestUtility) continue;
    return source_.Error(name.at, "utility " + Quoted(name.text),
                         "its weighted values are not within +-1e100");
  }
  return absl::OkStatus();
}

void NetworkBuilder::MakeLoneVariablesUniform() {
  std::vector<bool> has_child(nodes_.size());
  for (const Node& node : nodes_) {
    for (const int parent : node.parents) has_child[parent] = true;
  }
  int count = 0;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    Node& node = nodes_[i];
    if (node.kind != NodeKind::kChance || node.defined_at >= 0 || has_child[i]) continue;
    node.defined_at = node.declared_at;
    const int states = model_.domains[node.index];
    model_.factors.push_back({{node.index}, std::vector(states, std::log(1.0 / states))});
    factor_places_.push_back(node.declared_at);
    if (++count > 1) continue;
    warnings_.push_back(source_.Message(node.declared_at, "variable " + Quoted(NameOf(node)),
                                        "it has no table and no arcs, and is taken as uniform"));
  }
  if (count > 1) absl::StrAppend(&warnings_.back(), "; so are ", count - 1, " more");
}

absl::Status NetworkBuilder::CheckRows() {
  const bool diagram = !model_.decisions.empty() || !model_.utilities.empty();
  for (size_t i = 0; i < model_.factors.size(); ++i) {
    Factor& table = model_.factors[i];
    const int child = table.scope.back();
    if (const std::optional<std::string> fault = RowSumFault(model_, table)) {
      const std::string what = "definition of " + Quoted(model_.variable_names[child]);
      if (diagram) return source_.Error(factor_places_[i], what, *fault);
      warnings_.push_back(
          source_.Message(factor_places_[i], what, *fault + "; all rows are used as written"));
      break;
    }
    const size_t states = model_.domains[child];
    for (size_t start = 0; diagram && start < table.log_values.size(); start += states) {
      const std::span<double> row = std::span(table.log_values).subspan(start, states);
      const double log_sum = std::log(RowDivisor(row));
      for (double& entry : row) entry -= log_sum;
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Parsed<Model>> NetworkBuilder::Finish() && {
  if (model_.domains.empty())
    return source_.Error(0, "network",
                         source_.bytes.empty() ? "the file is empty" : "it has no variables");
  const auto refuse = [&](const Node& node, const char* cause) {
    return source_.Error(node.declared_at, "variable " + Quoted(NameOf(node)), cause);
  };
  for (const Node& node : nodes_) {
    if (node.kind == NodeKind::kDecision) {
      Decision& decision = model_.decisions.emplace_back(Decision{node.index});
      for (const int parent : node.parents) decision.informed_by.push_back(nodes_[parent].index);
    } else if (node.defined_at < 0) {
      return refuse(node, "it has no table; the file may be truncated");
    }
  }
  if (const std::optional<int> node = NodeOnCycle(nodes_))
    return refuse(nodes_[*node], "it is its own ancestor");
  BRACKET_RETURN_IF_ERROR(CheckRows());
  return Parsed<Model>{std::move(model_), std::move(warnings_)};
}

}  // namespace bracket
