#pragma once

#include <cstdint>

namespace bracket {

class SearchGuide {
 public:
  int64_t LookaheadBytes() const { return 0; }
};

}  // namespace bracket
