#pragma once

#include <new>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "lib/io/source.h"
#include "lib/io/status_macros.h"

namespace bracket::server {

// The Status or StatusOr that `work` returns, or RESOURCE_EXHAUSTED if it runs out of memory.
template <typename Work>
auto CatchBadAlloc(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("the system refused more memory");
  }
}

}  // namespace bracket::server
