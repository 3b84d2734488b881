#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "lib/model/factor_graph.h"

namespace bracket {

// The exact numbers of a cost network, as whole units of 10^-decimals that are summed and
// minimised. The values of a file that maximises are negated here. No total is as low as
// -kForbidden, which readers check.
struct Costs {
  static constexpr int64_t kForbidden = std::numeric_limits<int64_t>::max();
  static constexpr int kMaxDecimals = 18;

  int decimals = 0;
  bool maximised = false;
  int64_t bound = kForbidden;  // a total of this or more is infeasible
  int64_t constant = 0;
  // One for each factor, in its layout. The factor's logs are minus these, in the file's units.
  std::vector<std::vector<int64_t>> tables;

  // A total as the file would write it, such as "-3.250". kForbidden is "inf", or "-inf" if the
  // file maximises.
  std::string Text(int64_t total) const;
  // Minus the total in the file's units, rounded to a double. The bound plays no part.
  double LogWeight(int64_t total) const;

  // The exact total, or kForbidden if it does not beat the bound.
  int64_t Total(const FactorGraph& graph, std::span<const int> assignment) const;
  // The total with every table at its least, or kForbidden if not even that beats the bound.
  int64_t LeastTotal() const;
  // False if the logs of `graph` say it all: whatever they give any weight beats the bound.
  bool BoundMatters(const FactorGraph& graph) const;

  // Fills the logs and the log_constant of `graph`, which has its scopes. An entry has no weight if
  // it cannot beat the bound even with every other table at its least.
  void FillLogs(FactorGraph& graph) const;
};

}  // namespace bracket
