#include "lib/buckets/cuts/spin_program.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/types/span.h"

namespace bracket {
namespace {

double SignOf(Term term) { return 1 - 2 * (term & 1); }

double Clipped(double value) { return std::min(1.0, std::max(-1.0, value)); }

}  // namespace

SpinProgram::SpinProgram(std::vector<double> gains, double constant, uint64_t seed)
    : gains_(std::move(gains)), constant_(constant), targets_(gains_.size()), random_(seed) {
  constexpr double kStepPerMeanGain = 2.5;
  double total = 0;
  for (const double gain : gains_) total += std::abs(gain);
  if (total > 0) step_ = kStepPerMeanGain * static_cast<double>(gains_.size()) / total;
  for (const double gain : gains_) means_.push_back(Clipped(4 * step_ * gain));
  Recentre();
}

bool SpinProgram::AddRow(std::span<const Term> terms, int limit, bool equality) {
  if (!equality && terms_.size() > kTermsPerSpin * gains_.size()) return false;
  if (!row_hashes_.insert(absl::HashOf(absl::MakeConstSpan(terms))).second) return false;
  rows_.push_back(
      {static_cast<uint32_t>(terms_.size()), static_cast<uint32_t>(terms.size()), limit, equality});
  terms_.insert(terms_.end(), terms.begin(), terms.end());
  return true;
}

void SpinProgram::DropIdleRows() {
  constexpr int kMostIdleRounds = 3;
  std::vector<Row> rows;
  std::vector<Term> terms;
  terms.reserve(terms_.size());
  random_.Shuffle(rows_);
  for (Row row : rows_) {
    const std::span<const Term> own(&terms_[row.first], row.length);
    row.idle = row.equality || row.multiplier > 0 ? 0 : row.idle + 1;
    if (row.idle > kMostIdleRounds) {
      row_hashes_.erase(absl::HashOf(absl::MakeConstSpan(own)));
      continue;
    }
    row.first = terms.size();
    row.total = 0;
    terms.insert(terms.end(), own.begin(), own.end());
    rows.push_back(row);
  }
  rows_ = std::move(rows);
  terms_ = std::move(terms);
}

void SpinProgram::SweepRows() {
  // Clipped spins do not respond, so plain steps fall short.
  constexpr double kOverRelaxation = 1.4;
  double* const targets = targets_.data();
  for (Row& row : rows_) {
    const std::span<const Term> terms(&terms_[row.first], row.length);
    double excess = -row.limit;
    for (const Term term : terms) excess += SignOf(term) * Clipped(targets[term >> 1]);
    double change = kOverRelaxation * excess / row.length;
    if (!row.equality) change = std::max(change, -row.multiplier);
    row.total += row.multiplier + change;
    if (change == 0) continue;
    row.multiplier += change;
    for (const Term term : terms) targets[term >> 1] -= SignOf(term) * change;
  }
  for (size_t i = 0; i < means_.size(); ++i) {
    const double mean = Clipped(targets[i]);
    targets[i] += mean - std::exchange(means_[i], mean);
  }
}

std::vector<double> SpinProgram::Reduce(double Row::*field, double scale) {
  std::vector<double> reduced = gains_;
  long double bound = constant_;
  for (const Row& row : rows_) {
    const double multiplier = scale * row.*field;
    bound += multiplier * row.limit;
    for (const Term term : std::span(&terms_[row.first], row.length)) {
      reduced[term >> 1] -= SignOf(term) * multiplier;
    }
  }
  for (const double gain : reduced) bound += std::abs(gain);
  if (bound < best_bound_) {
    best_bound_ = static_cast<double>(bound);
    best_reduced_ = reduced;
  }
  return reduced;
}

// From the multipliers alone, so that no drift builds up in the targets.
void SpinProgram::Recentre() {
  const std::vector<double> reduced = Reduce(&Row::multiplier, 1 / step_);
  for (size_t i = 0; i < reduced.size(); ++i) targets_[i] = means_[i] + step_ * reduced[i];
}

bool SpinProgram::Optimise(const Stop& stop) {
  if (sweeps_done_ == 0) DropIdleRows();
  // Early rounds are short, because most of their rows will not last.
  for (const int sweeps = std::min(10 + 2 * rounds_, 60); sweeps_done_ < sweeps;) {
    SweepRows();
    if (++sweeps_done_ < sweeps && stop.Reached()) return false;
  }
  // Multipliers circle round the optimum, so their mean is often much nearer to it.
  Reduce(&Row::total, 1 / (step_ * sweeps_done_));
  Recentre();
  sweeps_done_ = 0;
  ++rounds_;
  return true;
}

int SpinProgram::ForcedSign(int spin, double floor) const {
  const double gain = best_reduced_[spin];
  if (best_bound_ - 2 * std::abs(gain) >= floor) return 0;
  return gain > 0 ? 1 : -1;
}

}  // namespace bracket
