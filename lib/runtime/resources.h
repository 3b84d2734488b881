#pragma once

#include <memory>

#include "lib/runtime/memory.h"
#include "lib/runtime/stop.h"
#include "lib/runtime/workers.h"

namespace bracket {

// What a piece of work may use, and when it must end.
struct Resources {
  const Stop& stop;
  Workers& workers;
  std::shared_ptr<MemoryBudget> memory;

  Resources Until(const Stop& sooner) const { return {sooner, workers, memory}; }
};

}  // namespace bracket
