#include "lib/solve/marginal_board.h"

#include <algorithm>
#include <numeric>

#include "lib/solve/wanted.h"

namespace bracket {

MarginalBoard::MarginalBoard(const FactorGraph& graph, const Query& query) : first_{0} {
  std::vector<int>& wanted = marginals_.variables;
  wanted = WantedVariables(query, graph.variable_count());
  std::sort(wanted.begin(), wanted.end());
  Assignment known(graph.domains.size(), -1);
  for (const Observation& seen : query.evidence) known[seen.variable] = seen.state;
  for (const int variable : wanted) {
    const int size = graph.domains[variable];
    const int certain = size == 1 ? 0 : known[variable];
    for (int state = 0; state < size; ++state) {
      marginals_.lower.push_back(state == certain ? 1 : 0);
      marginals_.upper.push_back(certain < 0 || state == certain ? 1 : 0);
      marginals_.estimate.push_back(certain < 0 ? 1.0 / size : marginals_.lower.back());
    }
    first_.push_back(marginals_.lower.size());
    ranks_.push_back(certain < 0 ? -kInfinity : kInfinity);
    if (certain < 0) widest_ = 1;
  }
}

void MarginalBoard::OfferEstimates(const PerState& estimates, double rank) {
  for (size_t i = 0; i < ranks_.size(); ++i) {
    const std::vector<double>& estimate = estimates[marginals_.variables[i]];
    if (rank < ranks_[i] || estimate.size() != first_[i + 1] - first_[i]) continue;
    ranks_[i] = rank;
    std::copy(estimate.begin(), estimate.end(), &marginals_.estimate[first_[i]]);
  }
}

void MarginalBoard::OfferBounds(const PerState& lower, const PerState& upper) {
  widest_ = 0;
  for (size_t i = 0; i < ranks_.size(); ++i) {
    const int variable = marginals_.variables[i];
    const size_t size = first_[i + 1] - first_[i];
    double* low = &marginals_.lower[first_[i]];
    double* high = &marginals_.upper[first_[i]];
    // Clamping keeps the two ends in order where rounding would cross them.
    const auto narrow = [&](size_t state, double at_least, double at_most) {
      low[state] = std::clamp(at_least, low[state], high[state]);
      high[state] = std::clamp(at_most, low[state], high[state]);
    };
    if (lower[variable].size() == size && upper[variable].size() == size) {
      for (size_t s = 0; s < size; ++s) narrow(s, lower[variable][s], upper[variable][s]);
      const double least = std::accumulate(low, low + size, 0.0);
      const double most = std::accumulate(high, high + size, 0.0);
      for (size_t s = 0; s < size && most - least > 1e-12; ++s) {
        narrow(s, 1 - (most - high[s]) - 1e-15, 1 - (least - low[s]) + 1e-15);
      }
    }
    for (size_t s = 0; s < size; ++s) widest_ = std::max(widest_, high[s] - low[s]);
  }
}

Marginals MarginalBoard::Read() const {
  Marginals read = marginals_;
  for (size_t i = 0; i < ranks_.size(); ++i) {
    double missing = 1;
    for (size_t s = first_[i]; s < first_[i + 1]; ++s) {
      read.estimate[s] = std::clamp(read.estimate[s], read.lower[s], read.upper[s]);
      missing -= read.estimate[s];
    }
    // What clamping added or removed is shared in proportion to the room that each state has.
    const std::vector<double>& ends = missing > 0 ? read.upper : read.lower;
    double room = 0;
    for (size_t s = first_[i]; s < first_[i + 1]; ++s) room += ends[s] - read.estimate[s];
    if (room == 0 || std::abs(missing) < 1e-12) continue;
    for (size_t s = first_[i]; s < first_[i + 1]; ++s) {
      read.estimate[s] += (ends[s] - read.estimate[s]) * std::min(1.0, missing / room);
      read.estimate[s] = std::clamp(read.estimate[s], read.lower[s], read.upper[s]);
    }
  }
  return read;
}

}  // namespace bracket
