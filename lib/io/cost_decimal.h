#pragma once

#include <cstdint>
#include <string_view>

namespace bracket {

// A decimal number in whole units of 10^-decimals, which never passed through a double.
struct DecimalCost {
  enum class Fit {
    kExact,
    kCut,  // digits past the last decimal were dropped, and not all were 0
    kTooLarge,
    kNoNumber,
  };

  Fit fit = Fit::kNoNumber;
  int64_t units = 0;  // of a magnitude below 2^63 - 1
};

// `text` is a sign, digits with a point, and an exponent. All but the digits may be left out.
DecimalCost ParseDecimalCost(std::string_view text, int decimals);

}  // namespace bracket
