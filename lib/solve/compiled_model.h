#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/model/model.h"
#include "lib/runtime/memory.h"
#include "lib/runtime/stop.h"
#include "lib/solve/query.h"

namespace bracket {

class CostScale;
class HeuristicCache;
class TreeCache;

// One set of mini-bucket tables that a model holds.
struct HeuristicSummary {
  Task task = Task::kMpe;  // kMpe, or kPr for the tables that pr and mar share
  Algorithm algorithm = Algorithm::kAuto;
  int observed_variables = 0;  // the evidence that it was compiled under
  int width_used = 0;          // the variables of its largest mini-bucket
  bool exact = false;          // no bucket is split
  double log_upper = kInfinity;
  int64_t table_bytes = 0;
  int64_t lookahead_bytes = 0;  // bucket-error tables and look-ahead subtrees
  int64_t uses = 0;             // queries and calls that it has served
};

struct ModelSummary {
  int variables = 0;
  int factors = 0;
  int largest_domain = 0;
  int largest_arity = 0;
  int64_t entries = 0;
  int64_t bytes = 0;
  int induced_width = 0;  // of the best order found so far, without evidence
  int64_t compilations = 0;
  std::vector<HeuristicSummary> heuristics;
};

// What splitting one bucket costs the MPE bound.
struct BucketErrorSummary {
  int variable = 0;
  int mini_buckets = 0;
  int pseudo_width = 0;   // the variables of the whole bucket
  double mean_error = 0;  // in nats, over the entries where it is finite
  double mean_relative_error = 0;
  double missed_zeros = 0;  // the share of entries that only the unsplit bucket shows impossible
  bool sampled = false;
  bool relevant = false;
};

struct BucketErrorReport {
  HeuristicSummary heuristic;
  int pseudo_width = 0;
  double epsilon = 0;
  std::vector<BucketErrorSummary> buckets;  // the split ones; all others have no error
};

// A model with the orders and tables that its queries share. Thread-safe.
class CompiledModel {
 public:
  struct Options {
    // The parent of every query's budget. What is kept between queries counts against it too.
    std::shared_ptr<MemoryBudget> memory;
    // False when only one query will come, which then compiles nothing for others' sake.
    bool long_lived = true;
    // Whether a small or medium model may answer from a cluster tree, in place of the schedules.
    bool cluster_tree = true;
  };

  // The model must be valid, as the readers in lib/io make it.
  CompiledModel(Model model, Options options);
  CompiledModel(FactorGraph graph, Options options);
  ~CompiledModel();

  // The user's own model.
  const Model& definition() const { return definition_; }
  // GraphForSums(definition()). It knows nothing of a cost network's bound.
  const FactorGraph& graph() const { return for_sums_ ? *for_sums_ : definition_; }
  // Whether graph() has variables after the user's, which must be summed and never shown.
  bool has_helpers() const { return graph().variable_count() > definition_.variable_count(); }
  // What the task's shared tables are built on: graph(), but a NoisyBound for an MPE with helpers.
  const FactorGraph& GraphToBound(Task task) const {
    return task == Task::kMpe && for_max_ ? *for_max_ : graph();
  }
  // Null unless it is a cost network.
  const CostScale* cost_scale() const { return cost_scale_.get(); }
  // Of the definition and the graphs made from it, without what queries leave.
  int64_t Bytes() const;
  const Options& options() const { return options_; }
  HeuristicCache& heuristics() const { return *heuristics_; }
  TreeCache& trees() const { return *trees_; }

  // The first call searches briefly for an order.
  ModelSummary Describe(const Stop& stop) const;

  // Builds and keeps the tables that `query` would use, as large as its limits allow. Under `auto`
  // they serve any evidence. Errors are those of Solver::Create, RESOURCE_EXHAUSTED,
  // DEADLINE_EXCEEDED and CANCELLED.
  absl::StatusOr<HeuristicSummary> Compile(const Query& query, const Stop& stop) const;

  // The bucket errors of the heuristic that the MPE `query` would use, compiled and kept if need
  // be. Errors are as for Compile.
  absl::StatusOr<BucketErrorReport> BucketErrors(const Query& query, const Stop& stop) const;

 private:
  const Model definition_;
  std::optional<FactorGraph> for_sums_;  // if there are noisy nodes
  std::optional<FactorGraph> for_max_;   // if there are helpers
  std::unique_ptr<const CostScale> cost_scale_;
  const Options options_;
  const std::unique_ptr<HeuristicCache> heuristics_;
  const std::unique_ptr<TreeCache> trees_;
};

}  // namespace bracket
