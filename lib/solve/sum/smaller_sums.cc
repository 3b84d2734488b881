#include "lib/solve/sum/smaller_sums.h"

#include <algorithm>

namespace bracket {
namespace {

// The rows of a file with four digits miss 1 by up to this.
constexpr SumTolerances kRoundedRows{.flat = 2e-4};

std::unique_ptr<ExactSum> IfMuchCheaper(std::unique_ptr<ExactSum> part, const ExactSum& whole) {
  constexpr double kLeastBitsSaved = 4;
  if (part && part->order().log2_total_size + kLeastBitsSaved > whole.order().log2_total_size)
    part.reset();
  return part;
}

}  // namespace

SmallerSums::SmallerSums(const Job& job, const std::vector<int>& wanted, const ExactSum& whole)
    : job_(job) {
  if (!wanted.empty()) total_ = IfMuchCheaper(ExactSum::Formulate(job, {}), whole);
  const ExactSum& unrounded = total_ ? *total_ : whole;
  std::unique_ptr<ExactSum> rounded =
      IfMuchCheaper(ExactSum::Formulate(job, {}, kRoundedRows), unrounded);
  if (rounded && rounded->form()->slack() > unrounded.form()->slack()) {
    rounded_ = std::move(rounded);
    if (!total_ || total_->Forecast() >
                       job.resources.stop.SecondsLeft() / static_cast<double>(wanted.size())) {
      tolerances_ = kRoundedRows;
    }
  }
  if (total_ || rounded_) pending_.assign(wanted.begin(), wanted.end());
}

bool SmallerSums::Advance(ExactSum& exact, std::optional<Bounder>& bounder, double seconds) const {
  if (exact.RunIfWithin(2 * seconds, seconds / 3)) return true;
  if (!bounder) bounder.emplace(job_, exact.form());
  bounder->BuildTables(exact.order().variables, seconds / 3);
  bounder->Search(seconds / 3);
  bounder->ReleaseTables();
  return false;
}

void SmallerSums::Round(double seconds) {
  const Stop round(job_.resources.stop, seconds);
  if (rounded_ && Advance(*rounded_, rounded_bounder_, seconds / 2)) rounded_.reset();
  if (total_ && !rounded_ && Advance(*total_, total_bounder_, seconds / 2)) total_.reset();
  // No marginal is cheaper than Z.
  if (!rounded_ && (!total_ || tolerances_.flat > 0)) SumFewMarginalsAtATime(round.SecondsLeft());
}

void SmallerSums::SumFewMarginalsAtATime(double seconds) {
  const Stop round(job_.resources.stop, seconds);
  while (!pending_.empty() && !round.Reached()) {
    const Clock::time_point start = Clock::now();
    const auto end = pending_.begin() + static_cast<int64_t>(std::min(batch_, pending_.size()));
    const std::vector<int> few(pending_.begin(), end);
    const std::unique_ptr<ExactSum> exact = ExactSum::Formulate(job_, few, tolerances_);
    if (!exact) return;
    // A batch grows while its sum is cheaper than formulating it.
    const double overhead = SecondsSince(start);
    const double share = std::max(
        4 * overhead, few.size() > 1 ? 0 : 4 * seconds / static_cast<double>(pending_.size()));
    const bool done = exact->RunIfWithin(share, exact->Forecast() < 30 * share ? share / 2 : 0);
    if (done || few.size() == 1) pending_.erase(pending_.begin(), end);
    if (!done && few.size() == 1) pending_.push_back(few[0]);
    if (!done) batch_ = std::max<size_t>(1, few.size() / 2);
    if (done && exact->Forecast() < overhead) batch_ = few.size() + 1 + few.size() / 2;
  }
}

}  // namespace bracket
