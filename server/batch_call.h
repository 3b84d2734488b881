#pragma once

#include <functional>

#include "absl/status/status.h"
#include "server/admission.h"

namespace bracket::server {

// Service::SolveBatch, from its `first` request on. Watchers see the batch as one query, whose
// `method` counts the cases. It finishes `report` at the end, and leaves errors to its caller.
absl::Status RunBatchCall(Admission& admission, const ServerMemory& memory, v1::BatchRequest first,
                          const std::function<bool(v1::BatchRequest&)>& read,
                          const std::function<bool(const v1::BatchResponse&)>& write,
                          const Caller& caller, QueryReport& report);

}  // namespace bracket::server
