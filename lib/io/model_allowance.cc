#include "lib/io/model_allowance.h"

#include "absl/strings/str_cat.h"

namespace bracket {

std::optional<TooManyFreeStates> CheckVariablesInNoFactor(const FactorGraph& graph) {
  constexpr int64_t kMaxStates = 5'000'000;
  std::vector<int> free_states = graph.domains;
  for (const Factor& factor : graph.factors) {
    for (const int variable : factor.scope) free_states[variable] = 0;
  }
  int64_t states = 0;
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    states += free_states[variable];
    if (states <= kMaxStates) continue;
    return TooManyFreeStates{variable,
                             absl::StrCat("the variables in no factor have more than the limit of ",
                                          kMaxStates, " states in all")};
  }
  return std::nullopt;
}

bool ModelAllowance::TakeImpliedTable(size_t arity, double entries) {
  implied_entries_ += entries;
  if (entries > kMaxImpliedTable) {
    refusal_ =
        absl::StrCat("its table over ", arity, " variables has ", entries,
                     " entries, and the limit for a sparse or shared table is ", kMaxImpliedTable);
  } else if (implied_entries_ > kMaxImpliedEntries) {
    refusal_ = absl::StrCat("the sparse and shared tables so far have more than the limit of ",
                            kMaxImpliedEntries, " entries in all");
  }
  return refusal_.empty() && TakeTable(arity, entries);
}

}  // namespace bracket
