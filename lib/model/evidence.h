#pragma once

#include <compare>
#include <vector>

namespace bracket {

struct Observation {
  int variable = 0;
  int state = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 objects to the implied comparison with 0.
  friend auto operator<=>(const Observation&, const Observation&) = default;
};

using Evidence = std::vector<Observation>;

}  // namespace bracket
