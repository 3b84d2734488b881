#pragma once

#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "lib/model/model.h"

namespace bracket {

using IndicesByName = absl::flat_hash_map<std::string, int>;

// Gives `name` the next index. Returns the cause if it is repeated or cannot be a name.
std::optional<std::string> IndexName(const std::string& name, IndicesByName& indices);

// In a model with named variables, names by their indices the states that have no names.
void NumberUnnamedStates(Model& model);

}  // namespace bracket
