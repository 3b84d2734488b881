#pragma once

#include "lib/buckets/sum/program.h"
#include "lib/order/order.h"
#include "lib/solve/sum/formulation.h"

namespace bracket {

// Runs a program on every slice of `graph`, which is the formulation's function, and reports both
// bounds after each. If the `forecast` seconds pay for it, weighted mini-buckets along `order`
// bound each slice first, so that the heaviest go first and those of no weight are skipped.
// False if stopped first, or if the program's memory is not available.
bool SumSlices(const Formulation& form, const FactorGraph& graph, const SumProgram& program,
               const Order& order, double forecast, const Resources& resources);

}  // namespace bracket
