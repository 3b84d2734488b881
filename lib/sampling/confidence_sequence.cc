#include "lib/sampling/confidence_sequence.h"

#include <algorithm>
#include <cmath>

// Each bound is Ville's inequality for a family of supermartingales with stakes 2^-j or 2^j, of
// which the j-th gets 1 / (j (j + 1)) of the risk, so any of them may be read at any time.

namespace bracket {
namespace {

double LogInverseRisk(double risk, double j) { return std::log(j * (j + 1) / risk); }

}  // namespace

void ConfidenceSequence::Add(double log_value) {
  log_value = std::min(log_value, 0.0);
  const double expected = count_ == 0 ? 0 : std::exp(log_largest_) * sum_ / count_;
  const double distance = std::exp(log_value) - expected;
  surprise_ += distance * distance;
  ++count_;
  if (log_value == kLogZero) return;
  if (log_value > log_largest_) {
    const double shrink = std::exp(log_largest_ - log_value);
    sum_ *= shrink;
    squares_ *= shrink * shrink;
    log_largest_ = log_value;
  }
  const double relative = std::exp(log_value - log_largest_);
  sum_ += relative;
  squares_ += relative * relative;
}

double ConfidenceSequence::log_mean() const {
  return sum_ > 0 ? log_largest_ + std::log(sum_ / count_) : kLogZero;
}

// The empirical Bernstein bound of Howard, Ramdas, McAuliffe and Sekhon (2021), for one side.
double ConfidenceSequence::BernsteinRadius(double risk) const {
  double radius = kInfinity;
  for (int j = 1; j <= 32; ++j) {
    const double stake = std::ldexp(1, -j);
    const double penalty = (-std::log1p(-stake) - stake) * surprise_;
    radius = std::min(radius, (LogInverseRisk(risk, j) + penalty) / (stake * count_));
  }
  return radius;
}

// From exp(s x - (s x)^2 / 2) <= 1 + s x for x >= 0. It does not use the ceiling of 1, and so is
// the tight one when the mean is far below that.
double ConfidenceSequence::LogLowerBySquares(double risk) const {
  const double log_two = std::log(2.0);
  const double near_best = std::floor((-log_largest_ - std::log(squares_) / 2) / log_two);
  double lower = 0;
  for (int offset = 0; offset <= 4; ++offset) {
    const double j = std::max(1.0, near_best + offset);
    const double stake = std::exp(j * log_two + log_largest_);
    lower = std::max(lower, sum_ - stake * squares_ / 2 - LogInverseRisk(risk, j) / stake);
  }
  return log_largest_ + std::log(lower / count_);
}

ConfidenceSequence::LogInterval ConfidenceSequence::Read() {
  if (count_ == 0) return interval_;
  const double mean = std::exp(log_mean());
  const double upper = std::log(mean + BernsteinRadius(risk_ / 2));
  double lower = kLogZero;
  if (sum_ > 0) {
    // Markov's inequality holds for all running means at once, as they form a reverse martingale.
    // It is all that is left when a few values dominate.
    lower = std::max({log_mean() + std::log(risk_ / 8), LogLowerBySquares(risk_ / 8),
                      std::log(std::max(0.0, mean - BernsteinRadius(risk_ / 4)))});
  }
  interval_.lower = std::clamp(lower, interval_.lower, interval_.upper);
  interval_.upper = std::clamp(upper, interval_.lower, interval_.upper);
  return interval_;
}

}  // namespace bracket
