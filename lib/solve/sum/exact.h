#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lib/buckets/sum/program.h"
#include "lib/order/order_search.h"
#include "lib/runtime/random.h"
#include "lib/solve/sum/formulation.h"

namespace bracket {

// Exact summation of one formulation: an anytime search for a cheap plan, and its execution.
class ExactSum {
 public:
  // The cheaper of the job's model as written and with its noisy-OR gates rewritten, with a first
  // plan. Null if memory is short or the job's stop came first. The job must outlive the result.
  static std::unique_ptr<ExactSum> Formulate(const Job& job, const std::vector<int>& wanted,
                                             const SumTolerances& tolerances = {});

  // Searches for a cheaper plan, on all threads, until that has cost a fair share of what running
  // it would, or for `most_seconds`.
  void PlanWhileItPays(double most_seconds);

  // Plans so, and then runs if the forecast is at most `seconds`: reports the sum and the wanted
  // marginals, and on the way each finished slice. Returns whether it got to the end.
  bool RunIfWithin(double seconds, double most_planning_seconds);

  // The seconds that a run should take. Infinite if no plan is known that fits.
  double Forecast() const;
  const std::shared_ptr<const Formulation>& form() const { return form_; }
  // Of the formulation's graph.
  const Order& order() const { return order_; }

 private:
  // The state of one thread's search.
  struct Lane {
    std::unique_ptr<OrderSearch> orders;
    Random random;
  };

  ExactSum(const Job& job, std::shared_ptr<const Formulation> form);
  // The cost of all passes, in first ones.
  double Passes() const { return form_->marginals() ? 4 : 1; }
  double CompilingSeconds() const;
  void Plan(double seconds);
  // False if stopped first, or if the plan turns out not to fit, which changes the forecast.
  bool Run();
  // `tree`, annealed for `steps` and sliced to fit. Its forecast is infinite if stopped.
  ProductTree Refine(ProductTree tree, double heat, double steps, Random& random,
                     const Stop& stop) const;
  ProductTree Search(Lane& lane, double steps, const Stop& stop) const;
  std::optional<SumProgram> CompileToFit(double bytes, const Stop& stop);

  const Job& job_;
  const std::shared_ptr<const Formulation> form_;
  const int threads_;
  FactorGraph folded_;  // empty until an order is narrow enough for a tree
  std::optional<Reservation> reservation_;
  double most_entries_;  // of one table
  std::vector<Lane> lanes_;
  Random random_;
  Order order_;
  ProductTree tree_;
  double planned_seconds_ = 0;
};

}  // namespace bracket
