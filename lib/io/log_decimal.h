#pragma once

#include <limits>
#include <string>
#include <string_view>

namespace bracket {

// Files hold decimal values and tables hold their logs. These two convert without passing through
// a double where it would overflow or underflow, so 1e-400 is not zero and 1e400 is finite.

inline constexpr int kMaxDecimalExponent = 1'000'000'000;

// Whether std::log of a parsed value is the log of its text: it was not rounded to an extreme.
inline bool HasPlainLog(double value) {
  return value >= std::numeric_limits<double>::min() && value <= std::numeric_limits<double>::max();
}

// NaN unless all of `text` is a non-negative number whose exponent is within the limit.
double LogOfDecimal(std::string_view text);

// Appends exp(log_value), in few digits that give the same log: exactly if it is the log of a
// normal double, and otherwise to rounding.
void AppendDecimalOfLog(double log_value, std::string& text);

// Where a file holds the logs themselves, minus this or less stands for a weight of zero, since
// not every program reads "-inf".
inline constexpr double kLogOutOfRange = 1e30;

// NaN unless all of `text` is a number below that limit.
double ParseLog(std::string_view text);
void AppendLog(double log_value, std::string& text);

// The fewest digits that read back as `value`.
void AppendShortest(double value, std::string& text);

}  // namespace bracket
