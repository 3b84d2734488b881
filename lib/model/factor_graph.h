#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace bracket {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kLogZero = -kInfinity;

using Scope = std::vector<int>;       // distinct variables
using Assignment = std::vector<int>;  // a state for each variable

// A table of natural logs, never NaN or +infinity. The last variable of the scope is fastest.
struct Factor {
  Scope scope;
  std::vector<double> log_values;
};

// The function exp(log_constant) times the product of the factors. A variable may be in no factor.
struct FactorGraph {
  std::vector<int> domains;  // the number of states of each variable, at least 1
  std::vector<Factor> factors;
  double log_constant = 0;

  int variable_count() const { return static_cast<int>(domains.size()); }
  int64_t Entries() const;
  // Heap bytes, the allocator's overhead included.
  int64_t Bytes() const;
  double LogWeight(std::span<const int> assignment) const;
};

// The entries of a table over `scope`, as a double because it may be astronomical.
inline double TableSize(std::span<const int> scope, std::span<const int> domains) {
  double size = 1;
  for (const int variable : scope) size *= domains[variable];
  return size;
}

// Where `assignment` falls in a table over `scope`.
inline int64_t TableIndex(std::span<const int> scope, std::span<const int> domains,
                          std::span<const int> assignment) {
  int64_t index = 0;
  for (const int variable : scope) index = index * domains[variable] + assignment[variable];
  return index;
}

// The factor's largest entry.
double Maximum(const Factor& factor);

// The log of the product of every factor's largest entry, which no assignment exceeds.
double SumOfMaxima(const FactorGraph& graph);

// The largest difference between two possible entries of one factor.
double WidestRange(const FactorGraph& graph);

// For each variable, the indices of the factors that mention it.
std::vector<std::vector<int>> FactorsByVariable(const FactorGraph& graph);

}  // namespace bracket
