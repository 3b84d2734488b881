#pragma once

#include <memory>

#include "lib/solve/answer.h"
#include "lib/solve/compiled_model.h"
#include "lib/solve/query.h"

namespace bracket {

// Where a large common part or many decimals hide a cost network's steps from doubles, its MPE is
// that of a copy that counts whole steps above the least total.

// That copy, with the query's gap in its units. Null if the query does not need it.
std::shared_ptr<const CompiledModel> Rescaled(const CompiledModel& model, Query& query);

// Turns an answer on the copy into one on `model`.
void Unscale(const CompiledModel& model, Answer& answer);

}  // namespace bracket
