#pragma once

#include <functional>

#include "absl/status/statusor.h"
#include "server/admission.h"

namespace bracket::server {

// Service::Solve. It finishes `report` as soon as there is an answer, and leaves errors to its
// caller.
absl::StatusOr<v1::Update> RunSolveCall(Admission& admission, const v1::Query& request,
                                        const Caller& caller,
                                        const std::function<void(const v1::Update&)>& on_running,
                                        QueryReport& report);

}  // namespace bracket::server
