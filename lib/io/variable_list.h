#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace bracket {

// Both files hold a count and then that many distinct variables, which come back in file order.
// They are checked against `variable_count` unless it is std::nullopt.

// An order lists every variable, first eliminated first.
absl::StatusOr<std::vector<int>> ReadOrder(std::string_view bytes, std::string_view file_name,
                                           std::optional<int> variable_count);

absl::StatusOr<std::vector<int>> ReadQueryVariables(std::string_view bytes,
                                                    std::string_view file_name,
                                                    std::optional<int> variable_count);

}  // namespace bracket
