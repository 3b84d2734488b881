#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "lib/model/model.h"

namespace bracket {

// What the writers of UAI, LG, WCSP and CFN share. `format` is the name that messages use.

absl::Status RefuseInfluenceDiagram(const Model& model, const std::string& format);
std::string NamesDroppedNote(const std::string& format);
// Such as `the table over "rain", "wind"`.
std::string TableName(const Model& model, const Scope& scope);

// A default cost for writing a table sparsely: the one that most entries have, if there is one.
struct DefaultCost {
  explicit DefaultCost(std::span<const int64_t> table);

  int64_t cost = 0;
  int64_t exceptions = 0;  // how many entries differ
};

// Appends the states of one entry of a table over `scope`, each followed by `separator`.
void AppendTuple(int64_t entry, const Scope& scope, std::span<const int> domains, char separator,
                 std::string& text);

}  // namespace bracket
