#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/buckets/plan.h"
#include "lib/runtime/resources.h"

namespace bracket {

// Dual ascent for the MPE. It moves log weight between clusters and the separators that they share,
// which changes no assignment's weight and lowers the sum of the tables' maxima. Sweeps follow the
// sequential schedule of Kolmogorov's SRMP (2015). Clusters store only their possible entries.
class CostShifter {
 public:
  using Pointer = std::unique_ptr<CostShifter>;

  // FGLP: the clusters are the factors, whose scopes must ascend, and the separators the variables.
  // Errors are RESOURCE_EXHAUSTED and CANCELLED.
  static absl::StatusOr<Pointer> OnFactors(const FactorGraph& graph, const Resources& resources);
  // JGLP: the clusters are the plan's mini-buckets, joined as in its join graph.
  static absl::StatusOr<Pointer> OnJoinGraph(const FactorGraph& graph, const MiniBucketPlan& plan,
                                             const Resources& resources);

  // One pass forward and one back, or part of that if stopped. Whatever cannot be in an assignment
  // of log weight above `floor` becomes impossible.
  void Sweep(const Stop& stop, double floor = kLogZero);
  // Sweeps at most `sweeps` times, until one gains under `least_gain`. Returns whether it did.
  bool Converge(int sweeps, double least_gain, const Stop& stop, double floor = kLogZero);

  // Holds for every assignment above the highest floor so far.
  double LogBound() const { return static_cast<double>(bound_); }
  // The share of the separators' entries that are still possible.
  double PossibleShare() const;
  // For each variable with a state that has become impossible, a table of zeros and ones.
  std::vector<Factor> DeletedStates() const;
  int sweeps() const { return sweeps_; }
  // The shifted tables. Their product is the original's for every assignment above that floor.
  FactorGraph Result() const;

 private:
  struct Cluster {
    Scope scope;
    size_t values;  // where its entries start, in values_ and positions_
    uint32_t count;
    int pending = -1;   // the link whose `shift` has yet to be added to the entries
    bool flat = false;  // whether that link has nothing to pull
  };
  struct Separator {
    Scope scope;
    size_t values;  // in beliefs_
    uint32_t size;
    std::vector<int> links;
  };
  struct Link {
    int cluster;
    bool first, last;  // among the cluster's links, in the separators' order
    size_t indices;    // for each of the cluster's entries, its place in the separator
    size_t shift;      // in shifts_
  };

  explicit CostShifter(const FactorGraph& graph)
      : domains_(graph.domains), bound_(graph.log_constant) {}
  absl::Status Reserve(double entries, double links, double tables, const Resources& resources);
  int AddSeparator(Scope scope);
  // `separators` ascend.
  void AddCluster(const Factor& table, std::span<const int> separators);
  void Pull(int link, double* belief, uint32_t size);
  void Visit(const Separator& separator, bool forward, double floor);

  std::vector<int> domains_;
  long double bound_;  // every table's maximum is at most zero
  int sweeps_ = 0;
  std::vector<Cluster> clusters_;
  std::vector<Separator> separators_;
  std::vector<Link> links_;
  std::vector<double> values_;
  std::vector<uint32_t> positions_;  // of each entry in its dense table
  std::vector<uint32_t> indices_;
  std::vector<double> beliefs_;
  std::vector<double> shifts_;
  std::vector<uint32_t> scratch_;
  Reservation reservation_;
};

}  // namespace bracket
