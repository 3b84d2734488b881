#include "lib/model/cost_scale.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bracket {
namespace {

int64_t Saturated(absl::int128 total) {
  return static_cast<int64_t>(
      std::clamp<absl::int128>(total, -Costs::kForbidden, Costs::kForbidden));
}

}  // namespace

CostScale::CostScale(const Model& model)
    : model_(model),
      units_per_nat_(std::pow(10.0L, model.costs->decimals)),
      least_(model.costs->constant) {
  absl::int128 most = least_;
  magnitude_ = std::abs(LogWeight(model.costs->constant));
  uint64_t step = 0;
  for (const std::vector<int64_t>& table : model.costs->tables) {
    const int64_t least = *std::min_element(table.begin(), table.end());
    if (least == Costs::kForbidden) continue;
    int64_t largest = least;
    for (const int64_t cost : table) {
      if (cost == Costs::kForbidden) continue;
      largest = std::max(largest, cost);
      if (step != 1)
        step = std::gcd(step, static_cast<uint64_t>(cost) - static_cast<uint64_t>(least));
    }
    least_ += least;
    most += largest;
    magnitude_ += std::abs(LogWeight(least));
  }
  step_ = step == 0 || step > Costs::kForbidden ? 1 : static_cast<int64_t>(step);
  if (most >= model.costs->bound)
    cutoff_ = std::min(RoundUp(model.costs->bound), Costs::kForbidden - 1);
}

int64_t CostScale::Total(std::span<const int> assignment) const {
  absl::int128 total = model_.costs->constant;
  for (size_t i = 0; i < model_.factors.size(); ++i) {
    const int64_t cost =
        model_.costs->tables[i][TableIndex(model_.factors[i].scope, model_.domains, assignment)];
    if (cost == Costs::kForbidden) return cost;
    total += cost;
  }
  return Saturated(total);
}

double CostScale::LogWeight(int64_t total) const {
  return total == Costs::kForbidden ? kLogZero : static_cast<double>(-total / units_per_nat_);
}

double CostScale::Noise(double log_weight) const {
  // A thousand roundings of the whole sum. A share of a step costs no pruning, and is safer still.
  constexpr double kRelative = 0x1p-43;
  const double size = magnitude_ + (std::isfinite(log_weight) ? std::abs(log_weight) : 0);
  return std::max(kRelative * size, log_step() / 64);
}

int64_t CostScale::LeastTotal(double log_upper) const {
  if (log_upper == kLogZero) return Costs::kForbidden;
  constexpr long double kBeyond = 0x1p64L;
  const long double units =
      -(log_upper + static_cast<long double>(Noise(log_upper))) * units_per_nat_;
  return RoundUp(absl::int128(std::ceil(std::clamp(units, -kBeyond, kBeyond))));
}

int64_t CostScale::RoundUp(absl::int128 total) const {
  return Saturated(total <= least_ ? least_
                                   : least_ + (total - least_ + step_ - 1) / step_ * step_);
}

}  // namespace bracket
