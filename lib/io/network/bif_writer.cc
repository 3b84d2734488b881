#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/io/log_decimal.h"
#include "lib/io/network/bif.h"
#include "lib/io/network/rows.h"
#include "lib/io/network/writers.h"
#include "lib/io/network/written_network.h"
#include "lib/io/status_macros.h"

namespace bracket {
namespace {

// Names go bare where they can, since many programs do not take quotes.
void SpellForBif(std::string& name) {
  const Token bare = Lexer({name}, kBifSyntax).next();
  if (bare.type != Token::Type::kWord || bare.text != name) name = '"' + name + '"';
}

bool IsAlphanumeric(std::string_view name) {
  return std::all_of(name.begin(), name.end(),
                     [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

void AppendProbability(const Model& network, const Factor& table, std::string& text) {
  const std::span<const int> parents = std::span(table.scope).first(table.scope.size() - 1);
  absl::StrAppend(&text, "probability ( ", network.variable_names[table.scope.back()]);
  for (size_t i = 0; i < parents.size(); ++i)
    absl::StrAppend(&text, i == 0 ? " | " : ", ", network.variable_names[parents[i]]);
  text += " ) {\n";
  const int64_t states = network.domains[table.scope.back()];
  for (int64_t row = 0; row * states < std::ssize(table.log_values); ++row) {
    const Assignment label = StatesOfRow(network, parents, row);
    for (size_t i = 0; i < parents.size(); ++i)
      absl::StrAppend(&text, i == 0 ? "  (" : ", ", network.state_names[parents[i]][label[i]]);
    text += parents.empty() ? "  table" : ")";
    for (int64_t state = 0; state < states; ++state) {
      text += state == 0 ? " " : ", ";
      AppendDecimalOfLog(table.log_values[row * states + state], text);
    }
    text += ";\n";
  }
  text += "}\n";
}

}  // namespace

absl::StatusOr<Parsed<std::string>> WriteBif(const Model& model) {
  if (!model.decisions.empty() || !model.utilities.empty())
    return absl::InvalidArgumentError("BIF cannot hold an influence diagram; XMLBIF can");
  BRACKET_ASSIGN_OR_RETURN(Parsed<Model> prepared, AsNamedNetwork(model));
  Model& network = prepared.value;
  const std::vector<std::string_view> names = AllNames(network);
  for (const std::string_view name : names) {
    if (name.find('"') == std::string_view::npos) continue;
    return absl::InvalidArgumentError("BIF cannot spell the name " + Quoted(name) +
                                      ", which holds a quote; XMLBIF can");
  }
  if (const auto odd = std::find_if_not(names.begin(), names.end(), IsAlphanumeric);
      odd != names.end()) {
    prepared.warnings.push_back("some programs refuse a name such as " + Quoted(*odd) +
                                " in BIF; XMLBIF is safer");
  }

  std::string text = "network unknown {\n}\n";
  for (int variable = 0; variable < network.variable_count(); ++variable) {
    SpellForBif(network.variable_names[variable]);
    std::vector<std::string>& states = network.state_names[variable];
    std::for_each(states.begin(), states.end(), SpellForBif);
    absl::StrAppend(&text, "variable ", network.variable_names[variable], " {\n  type discrete [ ",
                    states.size(), " ] { ", absl::StrJoin(states, ", "), " };\n}\n");
  }
  for (const Factor& table : network.factors) AppendProbability(network, table, text);
  return Parsed<std::string>{std::move(text), std::move(prepared.warnings)};
}

}  // namespace bracket
