#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lib/kernel/contraction.h"
#include "lib/model/factor_graph.h"
#include "lib/runtime/resources.h"

namespace bracket {

// The exact sum over some of a graph's variables, as a function of the others, which are called
// fixed and start in state 0. After a change it redoes only the buckets between the changed tables
// and their roots. Results are logs, and empty once the stop has come. Not thread-safe.
class ConditionalSums {
 public:
  // Sums in the order of `summed`, which must be narrow. Each of them must be in a factor, and the
  // graph must outlive the result. Null if stopped first or out of memory.
  static std::unique_ptr<ConditionalSums> Make(const FactorGraph& graph,
                                               std::span<const int> summed,
                                               const Resources& resources);

  const Assignment& states() const { return states_; }
  const std::vector<int>& fixed() const { return fixed_; }
  int StateCount(int variable) const { return graph_.domains[variable]; }
  // About the nanoseconds spent so far.
  int64_t work() const { return work_; }

  void Set(int variable, int state);
  // Sets every fixed variable.
  void SetAll(std::span<const int> states);

  std::optional<double> LogTotal(const Resources& resources);
  // Of the connected set of summed variables that holds `variable`, with all their factors.
  std::optional<double> LogPart(int variable, const Resources& resources);

  // Sets one variable, and returns what the total gains by it. The total must be known and not
  // zero, so a step to zero has to be undone.
  std::optional<double> Try(int variable, int state, const Resources& resources);
  // Takes back the Try just before, at almost no cost.
  void Undo();

 private:
  // A factor with its fixed variables set.
  struct Slice {
    Scope scope;  // in buckets' numbers
    std::vector<int64_t> strides;
    const double* values;
    int bucket = -1;  // none if all its variables are fixed
  };
  struct Seat {
    int slice;
    int64_t stride;
  };
  struct Bucket {
    Scope scope;  // of its message
    std::vector<int> slices;
    std::vector<int> children;
    int parent = -1;
    int root = -1;
    double* message = nullptr;
    double* previous = nullptr;
    int64_t work = 0;
    std::optional<Contraction> planned;  // for a small one, which planning would dominate
    bool stale = true;
    std::vector<int> stale_below;  // of a root, itself included
  };

  explicit ConditionalSums(const FactorGraph& graph) : graph_(graph) {}
  // Returns the slices' scopes, ascending, for those that have a bucket.
  FactorGraph MakeSlices(std::span<const int> summed, std::vector<int>& slice_of_factor);
  bool MakeBuckets(const FactorGraph& skeleton, std::span<const int> slice_of_factor,
                   const Resources& resources);
  void Move(int variable, int state);
  bool Refresh(Bucket& root, const Resources& resources);
  bool Send(Bucket& bucket, const Resources& resources);

  const FactorGraph& graph_;
  Assignment states_;
  std::vector<int> fixed_;
  std::vector<int> bucket_of_;  // of each summed variable
  std::vector<int> domains_;    // by bucket
  std::vector<Slice> slices_;
  std::vector<std::vector<Seat>> seats_;  // of each fixed variable
  std::vector<Bucket> buckets_;
  Slab slab_;
  Reservation reservation_;
  int64_t work_ = 0;
  std::vector<const double*> inputs_;
  // What Undo takes back.
  int tried_variable_ = -1;
  int state_before_ = 0;
  std::vector<int> sent_;
};

}  // namespace bracket
