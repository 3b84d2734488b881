#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lib/buckets/wmb_tuner.h"
#include "lib/order/order_search.h"
#include "lib/solve/sum/formulation.h"

namespace bracket {

// Builds ever larger weighted mini-bucket trees for one formulation. The order that is best for
// exact elimination can be hundreds of nats worse for a bound, so orders and ways to partition
// compete at a small size first.
class TableBuilder {
 public:
  struct Tables {
    std::vector<int> order;  // the tree's variable i is the formulation's order[i]
    std::shared_ptr<const MiniBucketTree> tree;
  };

  TableBuilder(std::shared_ptr<const Formulation> form, uint64_t seed)
      : form_(std::move(form)), seed_(seed) {}

  // Tries `order` among others, and reports each bound. The tree is null if stopped first, if
  // memory is short or if Z is zero.
  Tables Build(const std::vector<int>& order, double seconds, const Resources& resources);

  // Measured: of one pass, for each entry of the joint tables.
  double seconds_per_entry() const { return seconds_per_entry_; }

 private:
  struct Recipe {
    std::vector<int> order;
    bool by_content = false;
  };

  // Plans for about `work` entries and runs the first pass. Null if that fails.
  std::unique_ptr<WmbTuner> Start(const Recipe& recipe, double work,
                                  const Resources& resources) const;
  void HoldTrials(const std::vector<int>& order, double seconds, const Resources& resources);
  // False if stopped first.
  bool Tune(WmbTuner& tuner, const Stop& round, const Resources& resources);

  std::shared_ptr<const Formulation> form_;
  uint64_t seed_;
  std::optional<Recipe> champion_;
  std::unique_ptr<OrderSearch> greedy_;
  double seconds_per_entry_ = 1e-8;
  double passes_ = 8;  // that the next tree's size should leave time for
};

}  // namespace bracket
