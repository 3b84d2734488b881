#include "lib/io/variable_list.h"

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/io/tokens.h"

namespace bracket {
namespace {

absl::StatusOr<std::vector<int>> ReadList(Tokens tokens, std::optional<int> variable_count,
                                          bool lists_all) {
  const int64_t limit = variable_count.value_or(Tokens::kMaxInt);
  const std::optional<int64_t> count = tokens.NextInteger(0, limit);
  if (!count) return tokens.NotInteger("variable count");
  if (lists_all && variable_count && *count != limit) {
    return tokens.Error(
        "variable count",
        absl::StrCat("found ", *count, ", but an order opens with the count of all ", limit,
                     " variables of the model, observed ones included"));
  }
  std::vector<int> variables;
  absl::flat_hash_set<int64_t> seen;
  for (int64_t i = 1; i <= *count; ++i) {
    const auto what = [&] { return absl::StrCat("variable ", i, " of the ", *count, " listed"); };
    const std::optional<int64_t> variable = tokens.NextInteger(0, limit - 1);
    if (!variable) return tokens.NotInteger(what());
    if (!seen.insert(*variable).second) {
      return tokens.Error(what(), absl::StrCat(*variable, " is repeated"));
    }
    variables.push_back(static_cast<int>(*variable));
  }
  if (!tokens.Next().empty()) {
    return tokens.Unexpected("after the last variable",
                             absl::StrCat("the end of the file, going by the count of ", *count));
  }
  return variables;
}

}  // namespace

absl::StatusOr<std::vector<int>> ReadOrder(std::string_view bytes, std::string_view file_name,
                                           std::optional<int> variable_count) {
  return ReadList(Tokens(bytes, file_name), variable_count, /*lists_all=*/true);
}

absl::StatusOr<std::vector<int>> ReadQueryVariables(std::string_view bytes,
                                                    std::string_view file_name,
                                                    std::optional<int> variable_count) {
  return ReadList(Tokens(bytes, file_name), variable_count, /*lists_all=*/false);
}

}  // namespace bracket
