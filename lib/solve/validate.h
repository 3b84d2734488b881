#pragma once

#include "absl/status/status.h"
#include "lib/model/model.h"
#include "lib/solve/query.h"

namespace bracket {

// INVALID_ARGUMENT names the field, its value and the rule. On success the evidence is sorted, with
// repeats dropped.
absl::Status Validate(const Model& model, Query& query);

}  // namespace bracket
