#include "lib/io/log_decimal.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numbers>

#include "absl/strings/str_format.h"
#include "fast_float/fast_float.h"
#include "lib/model/factor_graph.h"

namespace bracket {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr long double kLogTen = std::numbers::ln10_v<long double>;

// NaN unless all of `text` is a number.
double ParseDouble(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* const end = text.data() + text.size();
  double value = 0;
  const auto [stop, error] = fast_float::from_chars(text.data(), end, value);
  return error == std::errc::invalid_argument || stop != end ? kNan : value;
}

// For well-formed text that did not give a normal, positive double.
double LogFromDigits(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view digits = text.substr(0, text.find_first_of("eE"));
  long double mantissa = 0;
  long double exponent = 0;
  bool after_point = false;
  for (const char c : digits) {
    if (c == '.') {
      after_point = true;
      continue;
    }
    if (c < '0' || c > '9') return kNan;  // "inf"
    if (after_point) --exponent;
    if (mantissa < 1e18) {
      mantissa = 10 * mantissa + (c - '0');
    } else {
      ++exponent;
    }
  }
  if (mantissa == 0) return kLogZero;
  const double written = digits == text ? 0 : ParseDouble(text.substr(digits.size() + 1));
  if (negative || std::abs(written) > kMaxDecimalExponent) return kNan;
  return static_cast<double>(std::log(mantissa) + (exponent + written) * kLogTen);
}

}  // namespace

void AppendShortest(double value, std::string& text) {
  char buffer[32];
  text.append(buffer, std::to_chars(buffer, std::end(buffer), value).ptr);
}

double LogOfDecimal(std::string_view text) {
  const double value = ParseDouble(text);
  if (HasPlainLog(value)) return std::log(value);
  return std::isnan(value) ? kNan : LogFromDigits(text);
}

void AppendDecimalOfLog(double log_value, std::string& text) {
  const double value = std::exp(log_value);
  if (log_value != kLogZero && !HasPlainLog(value)) {
    const long double exponent = std::floor(log_value / kLogTen);
    const auto mantissa = static_cast<double>(std::exp(log_value - exponent * kLogTen));
    absl::StrAppendFormat(&text, "%.16fe%.0f", mantissa, static_cast<double>(exponent));
    return;
  }
  // Fewer digits restore a value that was typed, such as 0.1, which exp(log(0.1)) is not.
  char buffer[32];
  for (int digits = 12; digits <= 16; ++digits) {
    char* const end =
        std::to_chars(buffer, std::end(buffer), value, std::chars_format::general, digits).ptr;
    if (LogOfDecimal({buffer, end}) != log_value) continue;
    text.append(buffer, end);
    return;
  }
  double best = value;
  for (const double near : {std::nextafter(value, 0.0), std::nextafter(value, kInfinity), value}) {
    if (std::log(near) == log_value) best = near;
  }
  AppendShortest(best, text);
}

double ParseLog(std::string_view text) {
  const double value = ParseDouble(text);
  if (value <= -kLogOutOfRange) return kLogZero;
  return value < kLogOutOfRange ? value : kNan;
}

void AppendLog(double log_value, std::string& text) {
  AppendShortest(std::max(log_value, -kLogOutOfRange), text);
}

}  // namespace bracket
