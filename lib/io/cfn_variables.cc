#include "lib/io/cfn_variables.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "lib/io/status_macros.h"

namespace bracket {

absl::Status CfnVariables::Read() {
  while (!tokens_.TakeClose()) BRACKET_RETURN_IF_ERROR(ReadDeclaration());
  return {};
}

absl::Status CfnVariables::ReadDeclaration() {
  const int variable = model_.variable_count();
  const bool named = tokens_.AtQuotedWord() || (tokens_.AtWord() && !tokens_.Integer());
  offsets_.push_back(tokens_.offset());
  model_.variable_names.push_back(named ? tokens_.Name() : absl::StrCat("x", variable));
  model_.state_names.emplace_back();
  states_by_name_.emplace_back();
  const std::string what = What(variable);
  BRACKET_RETURN_IF_ERROR(Declare(model_.variable_names.back(), what, model_.variables_by_name));
  if (named) tokens_.Advance();
  any_name_ |= named || tokens_.AtOpen();
  BRACKET_ASSIGN_OR_RETURN(const int domain, ReadStates(what));
  model_.domains.push_back(domain);
  return {};
}

absl::StatusOr<int> CfnVariables::ReadStates(const std::string& what) {
  if (!tokens_.TakeOpen()) {
    const int size = tokens_.Integer().value_or(0);
    if (size < 0) {
      return tokens_.Error(what,
                           "a negative size declares an interval variable, which is not supported");
    }
    if (size == 0) return tokens_.Unexpected(what, "a list of states, or their number from 1 up");
    tokens_.Advance();
    return size;
  }
  std::vector<std::string>& names = model_.state_names.back();
  for (; tokens_.AtWord(); tokens_.Advance()) {
    names.push_back(tokens_.Name());
    BRACKET_RETURN_IF_ERROR(Declare(names.back(), what, states_by_name_.back()));
  }
  if (names.empty()) return tokens_.Unexpected(what, "at least one state");
  if (!tokens_.TakeClose()) return tokens_.Unexpected(what, "a state or a closing bracket");
  return static_cast<int>(names.size());
}

absl::Status CfnVariables::Declare(const std::string& name, const std::string& what,
                                   IndicesByName& indices) {
  constexpr int kStringsPerName = 4;  // in a list and in an index, both with room to grow
  if (!allowance_.TakeNames(kStringsPerName)) {
    return tokens_.source().TooLarge(tokens_.offset(), what, allowance_.Refusal());
  }
  const std::optional<std::string> fault = IndexName(name, indices);
  return fault ? tokens_.Error(what, *fault) : absl::OkStatus();
}

int CfnVariables::Find(const IndicesByName& indices, int count) const {
  if (!tokens_.AtWord()) return -1;
  int index = tokens_.Integer().value_or(-1);
  if (index >= count) index = -1;
  if (indices.empty()) return index;
  const auto named = indices.find(tokens_.Name());
  if (named == indices.end()) return index;
  return index < 0 || index == named->second || tokens_.AtQuotedWord() ? named->second : -1;
}

absl::Status CfnVariables::NotFound(const IndicesByName& indices, const std::string& what,
                                    const std::string& expected) const {
  if (!tokens_.AtWord() || !indices.contains(tokens_.Name())) {
    return tokens_.Unexpected(what, expected);
  }
  return tokens_.Error(what, absl::StrCat(tokens_.Name(),
                                          " is both a name and the index of another; a name in "
                                          "quotes is not ambiguous"));
}

absl::StatusOr<int> CfnVariables::ReadVariable(const std::string& what) {
  const int variable = Find(model_.variables_by_name, model_.variable_count());
  if (variable < 0) {
    return NotFound(model_.variables_by_name, "scope of " + what, "a variable's name or index");
  }
  tokens_.Advance();
  return variable;
}

absl::StatusOr<int> CfnVariables::ReadState(int variable, const std::string& what) {
  const IndicesByName& indices = states_by_name_[variable];
  int state = Find(indices, model_.domains[variable]);
  const std::string_view text = tokens_.text();
  if (indices.empty() && tokens_.AtWord() && text.starts_with('v') &&
      !absl::SimpleAtoi({text.data() + 1, text.size() - 1}, &state)) {
    state = -1;
  }
  if (state < 0 || state >= model_.domains[variable]) {
    return NotFound(indices, "tuple of " + what, "a state of " + What(variable));
  }
  tokens_.Advance();
  return state;
}

absl::Status CfnVariables::Finish() {
  if (const std::optional<TooManyFreeStates> excess = CheckVariablesInNoFactor(model_)) {
    return tokens_.source().Error(offsets_[excess->variable], What(excess->variable),
                                  excess->cause);
  }
  if (!any_name_) {
    model_.variable_names = {};
    model_.state_names = {};
    model_.variables_by_name = {};
    return {};
  }
  for (int variable = 0; variable < model_.variable_count(); ++variable) {
    if (model_.state_names[variable].empty() && !allowance_.TakeNames(model_.domains[variable])) {
      return tokens_.source().TooLarge(offsets_[variable], What(variable), allowance_.Refusal());
    }
  }
  NumberUnnamedStates(model_);
  return {};
}

std::string CfnVariables::What(int variable) const {
  return "variable " + Quoted(model_.variable_names[variable]);
}

}  // namespace bracket
