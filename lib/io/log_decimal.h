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

// Appends exp(log_value), in enough digits to give the same log to rounding.
void AppendDecimalOfLog(double log_value, std::string& text);

}  // namespace bracket
