#include "lib/search/sum_annealer.h"

#include <algorithm>
#include <cmath>

namespace bracket {
namespace {

constexpr double kLeastGain = 1e-11;  // less may be rounding

}  // namespace

SumAnnealer::SumAnnealer(std::unique_ptr<ConditionalSums> sums, uint64_t seed)
    : sums_(std::move(sums)), random_(seed) {}

bool SumAnnealer::MoveTo(const Assignment& assignment, const Resources& resources) {
  sums_->SetAll(assignment);
  const std::optional<double> total = sums_->LogTotal(resources);
  log_now_ = total.value_or(kLogZero);
  return total.has_value();
}

void SumAnnealer::Offer(const Assignment& assignment, const Resources& resources) {
  const Assignment current = sums_->states();
  if (!MoveTo(assignment, resources)) return;
  if (log_now_ > log_best_) {
    best_ = sums_->states();
    log_best_ = log_now_;
    warm_sweeps_ = 0;
    moved_ = true;
  } else if (log_best_ > kLogZero) {
    MoveTo(current, resources);
  }
}

bool SumAnnealer::Visit(int variable, const Resources& resources) {
  const int count = sums_->StateCount(variable);
  const int start = sums_->states()[variable];
  const bool warm = warm_sweeps_ > 0;
  // Annealing tries one other state, and climbing all of them.
  const int first = warm ? 1 + random_.Below(count - 1) : 1;
  const int end = warm ? std::min(count, first + 1) : count;
  for (int step = first; step < end; ++step) {
    const std::optional<double> gain = sums_->Try(variable, (start + step) % count, resources);
    if (!gain) return false;
    if (*gain > (warm ? temperature_ * std::log(1 - random_.Uniform()) : kLeastGain)) {
      log_now_ += *gain;
      moved_ = true;
    } else {
      sums_->Undo();
      if (!warm && *gain > kLogZero && *gain < -kLeastGain) losses_.push_back(-*gain);
    }
  }
  return true;
}

bool SumAnnealer::EndSweep(const Resources& resources) {
  const bool at_peak = warm_sweeps_ == 0 && !moved_;
  double typical_loss = 1;
  if (at_peak && !losses_.empty()) {
    const auto middle = losses_.begin() + std::ssize(losses_) / 2;
    std::nth_element(losses_.begin(), middle, losses_.end());
    typical_loss = *middle;
  }
  losses_.clear();
  moved_ = false;
  temperature_ *= cooling_;
  if (warm_sweeps_ > 0) --warm_sweeps_;
  if (!at_peak) return true;
  // Runs start anywhere from barely shaken to molten, and all end frozen.
  constexpr double kHottest = 0.4;
  constexpr double kCoolest = 0.08;
  constexpr double kFrozen = 0.015;
  const double heat = kHottest * std::pow(kCoolest / kHottest, random_.Uniform());
  warm_sweeps_ = 2 + static_cast<int64_t>(std::pow(++runs_, 1.5));
  temperature_ = heat * typical_loss;
  cooling_ = std::pow(kFrozen / heat, 1 / static_cast<double>(warm_sweeps_));
  return MoveTo(best_, resources);
}

bool SumAnnealer::Run(const Stop& slice, const Resources& resources) {
  constexpr int64_t kWorkPerPoll = 20'000;
  const std::vector<int>& variables = sums_->fixed();
  if (log_now_ == kLogZero || variables.empty()) return false;
  for (int64_t polled = sums_->work(), visits = 1;; ++visits) {
    if (visits % 256 == 0 || sums_->work() > polled + kWorkPerPoll) {
      if (slice.Reached()) return false;
      polled = sums_->work();
    }
    if (!Visit(variables[next_], resources)) return false;
    next_ = (next_ + 1) % variables.size();
    if (log_now_ > log_best_ + kLeastGain * std::max(1.0, std::abs(log_best_))) {
      // Adding up gains drifts, so a record is summed afresh.
      log_now_ = sums_->LogTotal(resources).value_or(kLogZero);
      if (log_now_ > log_best_) {
        best_ = sums_->states();
        log_best_ = log_now_;
        return true;
      }
    }
    if (next_ == 0 && !EndSweep(resources)) return false;
  }
}

}  // namespace bracket
