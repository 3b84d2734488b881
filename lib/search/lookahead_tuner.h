#pragma once

#include <optional>

#include "lib/search/aobb.h"
#include "lib/search/search_guide.h"

namespace bracket {

class LookaheadTuner {
 public:
  LookaheadTuner(const SearchGuide&, std::optional<double>, uint64_t) {}
  void Review(Aobb&, double, const Resources&) {}
};

}  // namespace bracket
