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
  // Makes a first plan quickly. Null if `form` is.
  static std::unique_ptr<ExactSum> Make(std::shared_ptr<const Formulation> form, uint64_t seed,
                                        const Resources& resources);

  // Searches for a cheaper plan for about so long, on all threads.
  void Plan(double seconds, const Resources& resources);
  // Plans until that has cost a fair share of what Run would, or for `most_seconds`.
  void PlanWhileItPays(double most_seconds, const Resources& resources);

  // The seconds that Run should take. Infinite if no plan is known that fits.
  double Forecast() const;
  const std::shared_ptr<const Formulation>& form() const { return form_; }
  // Of the formulation's graph.
  const Order& order() const { return order_; }

  // Reports the sum and the wanted marginals, and on the way each finished slice. False if stopped
  // first, or if the plan turns out not to fit, in which case the forecast has changed.
  bool Run(const Resources& resources);

 private:
  // The state of one thread's search.
  struct Lane {
    std::unique_ptr<OrderSearch> orders;
    Random random;
  };

  ExactSum(std::shared_ptr<const Formulation> form, const Resources& resources);
  // `tree`, annealed for `steps` and sliced to fit. Its forecast is infinite if stopped.
  ProductTree Refine(ProductTree tree, double heat, double steps, Random& random,
                     const Stop& stop) const;
  ProductTree Search(Lane& lane, double steps, const Stop& stop) const;
  std::optional<SumProgram> CompileToFit(double bytes, const Stop& stop);

  const std::shared_ptr<const Formulation> form_;
  const int threads_;
  FactorGraph folded_;  // empty until an order is narrow enough for a tree
  std::optional<Reservation> reservation_;
  double most_entries_;  // of one table
  std::vector<Lane> lanes_;
  Random random_{0};
  Order order_;
  ProductTree tree_;
  double planned_seconds_ = 0;
};

}  // namespace bracket
