#pragma once

#include <memory>
#include <vector>

#include "lib/order/order.h"
#include "lib/simplify/trail.h"
#include "lib/solve/job.h"

namespace bracket {

// A marginal MAP query's model at some point of its shrinking, and the way from there to the board.
// Const methods are thread-safe.
class MixedProblem {
 public:
  // The model under its evidence. The job must outlive this object.
  explicit MixedProblem(const Job& job);

  const Job& job() const { return job_; }
  // Scopes ascend. A change below ends this reference's life.
  const FactorGraph& graph() const { return graph_; }
  const std::vector<bool>& maximised() const { return maximised_; }
  int summed_count() const;
  // The log of the number of terms in a conditional sum.
  double LogTermCount() const;
  double log_model_term_count() const { return log_model_term_count_; }

  // Applies the rewrites that keep the conditional sum of every maximised assignment.
  void Simplify();
  // Sums out each connected set of summed variables whose tables along the constrained `order` have
  // at most `most_entries`. With `all_or_none`, only if every set is so narrow. This and the next
  // return whether they changed the graph.
  bool SumOutNarrow(const Order& order, double most_entries, bool all_or_none);
  // Deletes the states whose assignments are all too light to matter to a sum as large as the
  // board's, if cost shifting finds enough of them by `slice`.
  bool DropNegligibleStates(const Stop& slice);

  // The graph's part of an assignment of the model. A deleted state becomes the first.
  Assignment Project(Assignment assignment) const;

  // `log_lower` bounds the conditional sum of the assignment's maximised variables.
  void Offer(Assignment assignment, double log_lower) const;
  // The same for an assignment of the model.
  void OfferOriginal(const Assignment& assignment, double log_lower) const;
  void OfferUpper(double log_upper) const;
  // A search may ignore whatever is not above this.
  double Target() const;

 private:
  const Job& job_;
  FactorGraph graph_;
  std::vector<bool> maximised_;
  std::vector<Trail> trails_;
  double log_model_term_count_;
  double slack_ = 0;  // the most that the rewrites have taken from the best sum
  Reservation reservation_;
};

}  // namespace bracket
