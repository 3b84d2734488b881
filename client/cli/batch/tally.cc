#include "client/cli/batch/tally.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/text.h"

namespace bracket::cli {

void Tally::Count(const v1::Update& update) {
  ++rows_;
  impossible_ += update.outcome() == v1::OUTCOME_IMPOSSIBLE;
  stopped_ += update.outcome() == v1::OUTCOME_STOPPED;
  if (update.outcome() == v1::OUTCOME_FAILED && failed_++ == 0) first_error_ = update.error();
}

std::string Tally::ProgressText(double expected_rows) const {
  const double rate = rows_ / SecondsSince(start_);
  std::string counts =
      absl::StrCat(CountText(rows_), " rows  ",
                   rate < 10 ? absl::StrFormat("%.2g", rate) : CountText(std::lround(rate)), "/s");
  if (expected_rows <= 0 || rows_ == 0) return counts;
  const double share = std::min(1.0, rows_ / expected_rows);
  return absl::StrFormat("%s %3.0f%%  %s  %.0f s left", BarText(share, 1, 24), 100 * share, counts,
                         std::max(0.0, expected_rows - rows_) / rate);
}

ExitStatus Tally::Conclude() const {
  const auto say = [&](int64_t count, const std::string& what) {
    if (count > 0)
      Complain(absl::StrCat(CountText(count), " of ", CountText(rows_), " rows ", what));
  };
  if (rows_ == 0) Complain("warning: there are no rows below the header");
  say(stopped_, "stopped before an exact answer");
  say(impossible_, "had impossible evidence");
  say(failed_, "failed; the first: " + first_error_);
  return failed_ > 0 ? kBadInput : impossible_ > 0 ? kImpossible : kAnswered;
}

}  // namespace bracket::cli
