#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lib/model/evidence.h"
#include "lib/propagation/cluster_tree.h"

namespace bracket {

// Runs queries on a cluster tree, with no planning and no allocation. Only the tables between the
// evidence and the total are computed again, and derivatives only towards the wanted variables.
//
// It multiplies plain values and watches the processor's flags. If anything under- or overflowed,
// a query gives no result. Not thread-safe.
class ClusterTreeRunner {
 public:
  // `tree` must outlive the runner.
  explicit ClusterTreeRunner(const ClusterTree& tree);
  static int64_t Bytes(const ClusterTree& tree);
  // The last step of compiling, when `priors` has the factors alone. False if they overflow.
  static bool FillPriors(ClusterTree& tree);

  // Begins a query. Observing two states of one variable makes it impossible.
  void Begin(std::span<const Observation> evidence, std::span<const Likelihood> likelihoods);

  // One of these follows each Begin. They return the log of the sum, or of the largest weight, and
  // write nothing if that weight is zero.
  //
  // `marginals` gets the distributions of the `wanted` variables, one after another.
  std::optional<double> Sum(std::span<const int> wanted, std::span<double> marginals);
  std::optional<double> Maximise(std::span<int> assignment);

 private:
  enum class Combine { kSum, kMax };

  const double* Values(int table) const {
    return (changed_[table] != 0 ? values_ : tree_.priors).data() + tree_.tables[table].first;
  }
  double* Derivatives(int table) { return &derivatives_[tree_.tables[table].first]; }
  int Shift(size_t step) const;
  // Multiplies each entry of the column's factor by `weight(state)`.
  template <typename Weight>
  void Weigh(const ClusterTree::Column& column, const Weight& weight);
  // Returns the log of the total.
  double PassUp(Combine combine, bool everything);
  void PassDown(std::span<const int> wanted);
  void ReadMarginal(int variable, std::span<double> marginal);

  const ClusterTree& tree_;
  std::vector<double> values_;  // of the tables that differ from the priors
  std::vector<double> derivatives_;
  std::vector<uint8_t> changed_;  // for each table
  std::vector<uint8_t> needed_;
  std::vector<uint32_t> chosen_;
  std::vector<int> shifts_;    // for each step
  std::vector<int> observed_;  // for each variable, its state or -1
};

}  // namespace bracket
