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

// Soft evidence, which multiplies the model. A weight of zero rules its state out.
struct Likelihood {
  int variable = 0;
  std::vector<double> weights;  // one for each state, finite and not negative
};

}  // namespace bracket
