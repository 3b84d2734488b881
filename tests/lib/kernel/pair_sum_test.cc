#include "lib/kernel/pair_sum.h"

#include <gtest/gtest.h>

#include <cmath>

#include "hwy/targets.h"
#include "lib/runtime/random.h"

namespace bracket {
namespace {

constexpr std::array kTables = {&Offsets::x, &Offsets::y, &Offsets::out};

// Axes in random tables and in a random order within each, the lanes fastest.
struct Shape {
  Shape(Random& random, int64_t most_products) {
    if (const int kind = random.Below(5); kind < 4) {
      lanes = {int64_t{SumTiles::Width()} * (1 + random.Below(3)),
               {kind != 0, kind != 1, kind != 2}};
      if (SumTiles::Width() == 1) lanes.size = 2;
    }
    // The sets of tables that axes may be in, of which a skewed few are used.
    const std::array sets = {1 + random.Below(7), 1 + random.Below(7), 3, 5, 6};
    const int kinds = 1 + random.Below(5);
    for (int64_t products = lanes.size; products < most_products; products *= axes.back().size) {
      const int set = sets[random.Below(kinds)];
      axes.push_back({std::array{2, 2, 2, 3, 4, 5, 1, 13}[random.Below(8)],
                      {set & 1, set >> 1 & 1, set >> 2}});
    }
    for (const auto table : kTables) {
      random.Shuffle(axes);
      sizes.*table = lanes.stride.*table != 0 ? lanes.size : 1;
      for (PairSum::Axis& axis : axes) {
        if (axis.stride.*table == 0) continue;
        axis.stride.*table = sizes.*table;
        sizes.*table *= axis.size;
      }
    }
  }

  std::vector<double> PlainSum(const std::vector<double>& x, const std::vector<double>& y) const {
    std::vector<Offsets> all(1);
    std::vector<PairSum::Axis> every = axes;
    every.push_back(lanes);
    for (const PairSum::Axis& axis : every) {
      for (size_t i = 0, count = all.size() * (axis.size - 1); i < count; ++i) {
        all.push_back(
            {all[i].x + axis.stride.x, all[i].y + axis.stride.y, all[i].out + axis.stride.out});
      }
    }
    std::vector<double> out(sizes.out);
    for (const Offsets& at : all) out[at.out] += x[at.x] * y[at.y];
    return out;
  }

  std::vector<PairSum::Axis> axes;
  PairSum::Axis lanes;
  Offsets sizes;
};

void CheckShape(uint64_t seed, int64_t most_products) {
  SCOPED_TRACE(seed);
  Random random(seed);
  const Shape shape(random, most_products);
  std::vector<double> x(shape.sizes.x), y(shape.sizes.y);
  for (std::vector<double>* table : {&x, &y}) {
    for (double& value : *table) value = random.Below(4) == 0 ? 0 : random.Uniform();
  }
  const std::vector<double> expected = shape.PlainSum(x, y);
  const PairSum kernel(shape.axes, shape.lanes);
  const Stop never;
  Workers workers(3);
  for (const bool logs : {false, true}) {
    std::vector<double> out(expected.size(), 7);
    ASSERT_TRUE(kernel.Run(logs, x.data(), y.data(), out.data(), {never, workers, nullptr}));
    size_t wrong = 0;
    for (size_t i = 0; i < out.size(); ++i) {
      wrong += !(std::abs((logs ? std::exp(out[i]) : out[i]) - expected[i]) <= 1e-11 * expected[i]);
    }
    EXPECT_EQ(wrong, 0) << (logs ? "in logs" : "plain");
    for (std::vector<double>* table : {&x, &y}) {
      for (double& value : *table) value = std::log(value);
    }
  }
}

TEST(PairSum, MatchesAPlainLoopOnEveryTarget) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (uint64_t seed = 0; seed < 80; ++seed) CheckShape(seed, int64_t{1} << seed % 11);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(PairSum, DividesLargeTablesAmongThreads) {
  for (uint64_t seed = 100; seed < 124; ++seed) CheckShape(seed, 1 << 17);
}

TEST(PairSum, FindsTheRangeOfPositiveValues) {
  const std::vector<double> values = {0, 3, 0, 1e-310, 5, 0, 0, 2, 0, 1, 9};
  EXPECT_EQ(RangeOf(values).least, 1e-310);
  EXPECT_EQ(RangeOf(values).most, 9);
  EXPECT_EQ(RangeOf(std::vector<double>(9)).most, 0);
}

}  // namespace
}  // namespace bracket
