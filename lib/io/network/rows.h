#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/model/model.h"

namespace bracket {

// A conditional table has a row for each state of its parents, and its child is fastest.

// How far a row may miss 1. Three thirds written with two digits still pass.
inline constexpr double kRowTolerance = 0.011;

// `values` laid out again, so that the variable with this many states and this stride is fastest.
std::vector<double> MadeFastest(std::span<const double> values, size_t states, size_t stride);

// The state of each parent in a row.
Assignment StatesOfRow(const FactorGraph& graph, std::span<const int> parents, int64_t row);

// For messages, such as: the row ("yes", "low").
std::string RowLabel(const Model& model, std::span<const int> parents, std::span<const int> states);

double SumOfRow(std::span<const double> logs);

// Says which row first misses 1 by more than the tolerance, and its sum. The child is last in
// scope.
std::optional<std::string> RowSumFault(const Model& model, const Factor& table);

}  // namespace bracket
