#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <numeric>

#include "lib/buckets/plan.h"
#include "lib/generate/generate.h"
#include "lib/kernel/log_sum.h"
#include "lib/runtime/resources.h"
#include "lib/simplify/reindex.h"
#include "tests/lib/support/enumeration.h"

namespace bracket::test {

// A small model in the form that buckets work on, its truth, and resources to work with.
class BucketFixture : public testing::Test {
 protected:
  void Load(const FactorGraph& model) {
    std::vector<int> order(model.domains.size());
    std::iota(order.begin(), order.end(), 0);
    graph_ = std::make_shared<FactorGraph>(Renumber(model, order));
    truth_ = Enumerate(*graph_);
  }

  void LoadSpinGlass(uint64_t seed, double coupling = 1) {
    Load(Generate({.family = Family::kIsing,
                   .seed = seed,
                   .rows = 3,
                   .columns = 4,
                   .coupling = coupling,
                   .wrap = true})
             ->graph);
  }

  MiniBucketPlan Plan(BucketLimits limits) const {
    return *PlanMiniBuckets(*graph_, limits, never_);
  }

  void ExpectMarginals(const Distributions& marginals, double tolerance) const {
    ASSERT_EQ(marginals.size(), truth_.marginals.size());
    for (size_t variable = 0; variable < marginals.size(); ++variable) {
      ASSERT_EQ(marginals[variable].size(), truth_.marginals[variable].size());
      for (size_t state = 0; state < marginals[variable].size(); ++state) {
        EXPECT_NEAR(marginals[variable][state], truth_.marginals[variable][state], tolerance);
      }
    }
  }

  // Calls `step` under stops that start at once and lengthen, until it returns true. Returns how
  // often it was cut short.
  template <typename Step>
  int RunInSlices(Step step) {
    for (int cuts = 0;; ++cuts) {
      const Stop soon(never_, cuts * 2e-7);
      if (step(resources_.Until(soon))) return cuts;
    }
  }

  std::shared_ptr<const FactorGraph> graph_;
  Truth truth_;
  Stop never_;
  Workers workers_{1};
  Resources resources_{never_, workers_, std::make_shared<MemoryBudget>(1 << 30)};
};

}  // namespace bracket::test
