#pragma once

#include <compare>
#include <vector>

namespace bracket {

struct Observation {
  int variable = 0;
  int state = 0;

  friend auto operator<=>(const Observation&, const Observation&) = default;
};

using Evidence = std::vector<Observation>;

}  // namespace bracket
