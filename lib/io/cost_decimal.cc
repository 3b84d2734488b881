#include "lib/io/cost_decimal.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "lib/model/costs.h"

namespace bracket {
namespace {

std::string_view TakeDigits(std::string_view& text) {
  const size_t count =
      std::find_if_not(text.begin(), text.end(), absl::ascii_isdigit) - text.begin();
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

bool TakeOneOf(std::string_view characters, std::string_view& text) {
  if (text.empty() || characters.find(text[0]) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

}  // namespace

DecimalCost ParseDecimalCost(std::string_view text, int decimals) {
  using Fit = DecimalCost::Fit;
  const bool negative = text.starts_with('-');
  TakeOneOf("+-", text);
  const std::string_view whole = TakeDigits(text);
  const std::string_view fraction = TakeOneOf(".", text) ? TakeDigits(text) : "";
  int exponent = 0;
  if (whole.empty() && fraction.empty()) return {};
  if (!text.empty() &&
      !(TakeOneOf("eE", text) && absl::SimpleAtoi({text.data(), text.size()}, &exponent))) {
    return {};
  }

  DecimalCost cost{Fit::kExact};
  int64_t wanted = std::ssize(whole) + exponent + decimals;  // the digits that make whole units
  const auto append = [&](int digit) {
    if (wanted-- <= 0) {
      if (digit != 0) cost.fit = Fit::kCut;
      return true;
    }
    if (cost.units > (Costs::kForbidden - 1 - digit) / 10) return false;
    cost.units = 10 * cost.units + digit;
    return true;
  };
  for (const std::string_view digits : {whole, fraction}) {
    for (const char digit : digits) {
      if (!append(digit - '0')) return {Fit::kTooLarge};
    }
  }
  while (wanted > 0 && cost.units != 0) {
    if (!append(0)) return {Fit::kTooLarge};
  }
  if (negative) cost.units = -cost.units;
  return cost;
}

}  // namespace bracket
