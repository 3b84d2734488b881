#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace bracket {

// The exact numbers of a cost network, as whole units of 10^-decimals that are summed and
// minimised. The values of a file that maximises are negated here.
struct Costs {
  static constexpr int64_t kForbidden = std::numeric_limits<int64_t>::max();

  int decimals = 0;
  bool maximised = false;
  int64_t bound = kForbidden;  // a total of this or more is infeasible
  int64_t constant = 0;
  // One for each factor, in its layout. The factor's logs are minus these, in the file's units.
  std::vector<std::vector<int64_t>> tables;

  // A total as the file would write it, such as "-3.250".
  std::string Text(int64_t total) const;
};

}  // namespace bracket
