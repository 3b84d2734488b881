#include "lib/model/cost_scale.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/numeric/int128.h"

namespace bracket {
namespace {

// The first of start, start + step, ... that is at least `total`.
absl::int128 RoundUpToStep(absl::int128 total, int64_t start, int64_t step) {
  return total <= start ? start : start + (total - start + step - 1) / step * step;
}

}  // namespace

CostScale::CostScale(const Model& model)
    : costs_(*model.costs),
      least_(costs_.LeastTotal()),
      binds_(costs_.BoundMatters(model)),
      magnitude_(std::abs(model.log_constant)) {
  if (least_ == Costs::kForbidden) return;
  uint64_t step = 0;
  for (size_t i = 0; i < costs_.tables.size(); ++i) {
    const std::vector<int64_t>& table = costs_.tables[i];
    const int64_t least = *std::min_element(table.begin(), table.end());
    magnitude_ += std::abs(costs_.LogWeight(least));
    for (size_t entry = 0; entry < table.size() && step != 1; ++entry) {
      if (model.factors[i].log_values[entry] == kLogZero) continue;
      step = std::gcd(step, static_cast<uint64_t>(table[entry]) - static_cast<uint64_t>(least));
    }
  }
  if (step > 0 && step < Costs::kForbidden) step_ = static_cast<int64_t>(step);
}

double CostScale::Magnitude(double log_weight) const {
  return magnitude_ + (std::isfinite(log_weight) ? std::abs(log_weight) : 0);
}

double CostScale::Noise(double log_weight) const {
  // As if the whole sum were rounded a thousand times.
  const double rounding = 0x1p-43 * Magnitude(log_weight);
  constexpr double kTies = 1e-8;  // the most that AND/OR search counts as tied
  // A share of a step costs no pruning, and is safer still.
  return std::max(rounding + kTies, log_step() / 64);
}

int64_t CostScale::LeastTotalUnder(double log_upper) const {
  constexpr long double kBeyond = 0x1p64L;
  if (log_upper == kLogZero) return Costs::kForbidden;
  const long double units = (log_upper + Noise(log_upper)) / costs_.LogWeight(1);
  const absl::int128 total =
      RoundUpToStep(absl::int128(std::ceil(std::clamp(units, -kBeyond, kBeyond))), least_, step_);
  return total < costs_.bound ? static_cast<int64_t>(total) : Costs::kForbidden;
}

double CostScale::LogCutoff() const {
  return static_cast<double>(RoundUpToStep(costs_.bound, least_, step_)) * costs_.LogWeight(1);
}

}  // namespace bracket
