#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "lib/io/cfn.h"
#include "lib/io/cost_writing.h"
#include "lib/io/model_allowance.h"
#include "lib/io/source.h"
#include "lib/io/status_macros.h"

namespace bracket {
namespace {

// Minus the logs, with as many decimals as totals have room for, and a bound that excludes nothing.
absl::StatusOr<Costs> RoundedCosts(const FactorGraph& graph) {
  constexpr int kFinestDecimals = 12;
  constexpr double kLargestTotal = 1e16;  // toulbar2 needs headroom below its own 5e17
  const auto magnitude = [](double log_value) {
    return log_value == kLogZero ? 0 : std::abs(log_value);
  };
  double range = magnitude(graph.log_constant);
  for (const Factor& factor : graph.factors) {
    double largest = 0;
    for (const double log_value : factor.log_values)
      largest = std::max(largest, magnitude(log_value));
    range += largest;
  }
  if (range > kLargestTotal) {
    return absl::InvalidArgumentError(absl::StrCat("CFN cannot hold totals as large as ", range,
                                                   ", the sum of the largest logs; LG can"));
  }
  Costs costs;
  long double units = 1;
  for (; costs.decimals < kFinestDecimals && 10 * units * range <= kLargestTotal; units *= 10) {
    ++costs.decimals;
  }
  const auto cost_of = [&](double log_value) -> int64_t {
    return log_value == kLogZero ? Costs::kForbidden : std::llround(-log_value * units);
  };
  costs.constant = cost_of(graph.log_constant);
  for (const Factor& factor : graph.factors) {
    std::vector<int64_t>& table = costs.tables.emplace_back(factor.log_values.size());
    std::transform(factor.log_values.begin(), factor.log_values.end(), table.begin(), cost_of);
  }
  // Each table's rounding may add half a unit.
  costs.bound = std::llround((std::ceil(range) + 1) * units) + std::ssize(graph.factors);
  return costs;
}

// A cost that cannot beat the bound, since toulbar2 1.1 does not read `inf`. kForbidden if no
// finite one will do.
int64_t CostThatForbids(const Costs& costs) {
  int64_t gains = -std::min<int64_t>(0, costs.constant);
  for (const std::vector<int64_t>& table : costs.tables) {
    gains -= std::min<int64_t>(0, *std::min_element(table.begin(), table.end()));
  }
  const int64_t bound = std::max<int64_t>(0, costs.bound);
  return bound + std::min(gains, Costs::kForbidden - bound);
}

// toulbar2 splits a word at blanks and punctuation, even within quotes, and takes one that starts
// with a digit for an index.
std::string LegalCfnName(const std::string& name) {
  std::string legal = absl::StrReplaceAll(name, {{"//", "__"}});
  for (char& c : legal) {
    if (std::string_view(" \"\\:,{}[]").find(c) != std::string_view::npos) c = '_';
  }
  return absl::ascii_isdigit(legal[0]) ? '_' + legal : legal;
}

bool WritesSparsely(size_t arity, std::span<const int64_t> table, const DefaultCost& usual) {
  if (arity == 0 || table.size() > ModelAllowance::kMaxImpliedTable) return false;
  // toulbar2 (1.1 and 1.3) counts twice the least cost of such a table if it is dense.
  if (arity > 3 && *std::min_element(table.begin(), table.end()) > 0) return true;
  return table.size() > 1 && usual.exceptions * (arity + 1) < table.size();
}

class CfnWriter {
 public:
  CfnWriter(const Model& model, const Costs& costs)
      : model_(model), costs_(costs), forbidding_(CostThatForbids(costs)) {}

  Parsed<std::string> Write() && {
    absl::StrAppend(&text_, R"({"problem":{"name":"model","mustbe":")",
                    costs_.maximised ? ">" : "<",
                    costs_.Text(std::min(costs_.bound, Costs::kForbidden - 1)), "\"},\n");
    AppendVariables();
    text_ += "\"functions\":{";
    for (size_t i = 0; i < costs_.tables.size(); ++i) {
      AppendFunction(model_.factors[i].scope, costs_.tables[i]);
    }
    if (costs_.constant != 0) AppendFunction({}, {&costs_.constant, 1});
    text_ += "\n}}\n";

    Parsed<std::string> file{std::move(text_)};
    if (changed_names_ > 0) {
      file.warnings.push_back(absl::StrCat("names that CFN does not allow were changed: ",
                                           changed_names_, ", such as ", first_change_));
    }
    return file;
  }

 private:
  // Legal, still distinct, and in quotes.
  std::vector<std::string> WrittenNames(const std::vector<std::string>& names) {
    absl::flat_hash_set<std::string> taken(names.begin(), names.end());
    std::vector<std::string> written;
    for (const std::string& name : names) {
      std::string legal = LegalCfnName(name);
      if (legal != name) {
        while (!taken.insert(legal).second) absl::StrAppend(&legal, "_", written.size());
        if (changed_names_++ == 0) first_change_ = Quoted(name) + " to " + Quoted(legal);
      }
      written.push_back(absl::StrCat("\"", legal, "\""));
    }
    return written;
  }

  bool StatesAreNumbered(int variable) const {
    for (int state = 0; state < model_.domains[variable]; ++state) {
      if (model_.state_names[variable][state] != std::to_string(state)) return false;
    }
    return true;
  }

  void AppendVariables() {
    if (!model_.named()) {
      absl::StrAppend(&text_, "\"variables\":[", absl::StrJoin(model_.domains, ","), "],\n");
      return;
    }
    variable_names_ = WrittenNames(model_.variable_names);
    text_ += "\"variables\":{";
    for (int variable = 0; variable < model_.variable_count(); ++variable) {
      absl::StrAppend(&text_, variable == 0 ? "\n" : ",\n", variable_names_[variable], ":");
      if (StatesAreNumbered(variable)) {
        absl::StrAppend(&text_, model_.domains[variable]);
      } else {
        absl::StrAppend(&text_, "[", absl::StrJoin(WrittenNames(model_.state_names[variable]), ","),
                        "]");
      }
    }
    text_ += "\n},\n";
  }

  std::string CostText(int64_t cost) const {
    if (cost != Costs::kForbidden) return costs_.Text(cost);
    return forbidding_ == Costs::kForbidden ? "\"inf\"" : costs_.Text(forbidding_);
  }

  void AppendFunction(const Scope& scope, std::span<const int64_t> table) {
    const std::string variables = absl::StrJoin(scope, ",", [&](std::string* text, int variable) {
      *text += model_.named() ? variable_names_[variable] : std::to_string(variable);
    });
    absl::StrAppend(&text_, functions_ == 0 ? "\n" : ",\n", "\"f", functions_, R"(":{"scope":[)",
                    variables, "],");
    ++functions_;
    const DefaultCost usual(table);
    const bool sparse = WritesSparsely(scope.size(), table, usual);
    if (sparse) absl::StrAppend(&text_, "\"defaultcost\":", CostText(usual.cost), ",");
    text_ += "\"costs\":[";
    for (size_t entry = 0; entry < table.size(); ++entry) {
      if (sparse && table[entry] == usual.cost) continue;
      if (sparse) AppendTuple(entry, scope, model_.domains, ',', text_);
      absl::StrAppend(&text_, CostText(table[entry]), ",");
    }
    if (text_.back() == ',') text_.pop_back();
    text_ += "]}";
  }

  const Model& model_;
  const Costs& costs_;
  const int64_t forbidding_;
  std::vector<std::string> variable_names_;
  std::string text_;
  int functions_ = 0;
  int64_t changed_names_ = 0;
  std::string first_change_;
};

}  // namespace

absl::StatusOr<Parsed<std::string>> WriteCfn(const Model& model) {
  BRACKET_RETURN_IF_ERROR(RefuseInfluenceDiagram(model, "CFN"));
  if (model.costs) return CfnWriter(model, *model.costs).Write();
  BRACKET_ASSIGN_OR_RETURN(const Costs costs, RoundedCosts(model));
  Parsed<std::string> file = CfnWriter(model, costs).Write();
  file.warnings.push_back(absl::StrCat("each weight w is written as the cost -ln w, rounded to ",
                                       costs.decimals, " decimals"));
  return file;
}

}  // namespace bracket
