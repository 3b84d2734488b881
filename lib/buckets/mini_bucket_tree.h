#pragma once

#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/buckets/plan.h"
#include "lib/kernel/eliminate.h"
#include "lib/model/evidence.h"
#include "lib/runtime/resources.h"
#include "lib/runtime/status.h"

namespace bracket {

// How the mini-buckets of one bucket eliminate their variable.
enum class Relaxation {
  kMax,     // all maximise: an upper bound on the MPE
  kSumMax,  // the first sums and the others maximise: an upper bound on Z
  kSumMin,  // the first sums and the others minimise: a lower bound on Z
  kHolder,  // power sums with equal weights: an upper bound on Z
};

// Of the mini-bucket at `rank`, from 0, among the `parts` of its bucket.
Reduction ReductionOf(Relaxation relaxation, int rank, int parts);

// The messages of mini-bucket elimination (Dechter and Rish 2003), as logs. Each mini-bucket has a
// reduction, and in a split bucket a cost shift; a bucket's shifts add up to zero wherever the
// bucket is not zero. Const methods are thread-safe.
class MiniBucketTree {
 public:
  using Pointer = std::unique_ptr<MiniBucketTree>;

  // Reserves the tables and computes nothing. RESOURCE_EXHAUSTED names the bytes needed.
  static absl::StatusOr<Pointer> Allocate(std::shared_ptr<const FactorGraph> graph,
                                          MiniBucketPlan plan, Relaxation relaxation,
                                          const Resources& resources);
  // Allocates and runs one pass, with moment matching (Ihler et al. 2012) if `match`, which applies
  // to kMax and kHolder. CANCELLED if stopped first. The mini-buckets of a variable that is marked
  // in `maximised` all maximise, whatever the relaxation, as marginal MAP needs.
  static absl::StatusOr<Pointer> Build(std::shared_ptr<const FactorGraph> graph,
                                       MiniBucketPlan plan, Relaxation relaxation, bool match,
                                       const Resources& resources,
                                       const std::vector<bool>& maximised = {});
  // `base` under evidence on its own variable numbers. Only the messages between an observed
  // variable and a root are computed; the rest are shared. An upper bound can only tighten.
  static absl::StatusOr<Pointer> Observe(std::shared_ptr<const MiniBucketTree> base,
                                         const Evidence& evidence, const Resources& resources);
  // The joint entries that Observe would visit.
  double WorkToObserve(const Evidence& evidence) const;

  const FactorGraph& graph() const { return *graph_; }
  const MiniBucketPlan& plan() const { return *plan_; }
  int64_t bytes() const { return slab_.bytes() + overhead_.bytes(); }
  // The bound that the messages give, the graph's constant included.
  double LogBound() const;
  TableView Message(int node) const {
    return {plan_->nodes[node].message_scope(), messages_[node]};
  }
  // Appends what a mini-bucket combines: factors, messages, evidence and, if asked, its shift.
  void AppendInputs(int node, bool with_shift, std::vector<TableView>& inputs) const;
  // What all the mini-buckets of a variable combine, shifts aside. Every scope starts with it.
  std::vector<TableView> BucketInputs(int variable) const;
  // Gives each variable, last eliminated first, its best state given those before. With `partial`,
  // only the variables that are negative there.
  Assignment Decode(Assignment partial = {}) const;

  // The steps of a pass, for iterative schemes. Not for a tree made by Observe.
  Reduction& reduction(int node) { return reductions_[node]; }
  Reduction reduction(int node) const { return reductions_[node]; }
  // Over plan().matched of its variable, and zero at first. Empty unless the bucket is split.
  std::span<double> Shift(int node);
  // Sets a split bucket's shifts so that its mini-buckets agree on their matched variables.
  bool Match(int variable, const Resources& resources);
  // Computes one message from its inputs. Both are false if stopped first.
  bool Send(int node, const Resources& resources);

 private:
  MiniBucketTree() = default;
  std::vector<bool> NodesChangedBy(const Evidence& evidence) const;

  std::shared_ptr<const FactorGraph> graph_;
  std::shared_ptr<const MiniBucketPlan> plan_;
  std::shared_ptr<const MiniBucketTree> base_;
  Reservation overhead_;
  Slab slab_;
  std::vector<double*> messages_;
  std::vector<double*> shifts_;  // null outside split buckets
  std::vector<Reduction> reductions_;
  std::vector<std::vector<double>> indicators_;  // by variable, if there is evidence
};

}  // namespace bracket
