#include "lib/io/network/rows.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "lib/io/source.h"

namespace bracket {

std::vector<double> MadeFastest(std::span<const double> values, size_t states, size_t stride) {
  std::vector<double> moved;
  moved.reserve(values.size());
  for (size_t block = 0; block < values.size(); block += states * stride) {
    for (size_t row = 0; row < stride; ++row) {
      for (size_t state = 0; state < states; ++state)
        moved.push_back(values[block + state * stride + row]);
    }
  }
  return moved;
}

Assignment StatesOfRow(const FactorGraph& graph, std::span<const int> parents, int64_t row) {
  Assignment states(parents.size());
  for (size_t i = parents.size(); i-- > 0;) {
    states[i] = static_cast<int>(row % graph.domains[parents[i]]);
    row /= graph.domains[parents[i]];
  }
  return states;
}

std::string RowLabel(const Model& model, std::span<const int> parents,
                     std::span<const int> states) {
  if (parents.empty()) return "the table";
  std::string label = "the row (";
  for (size_t i = 0; i < parents.size(); ++i)
    absl::StrAppend(&label, i == 0 ? "" : ", ", Quoted(model.StateName(parents[i], states[i])));
  return label + ")";
}

double SumOfRow(std::span<const double> logs) {
  double sum = 0;
  for (const double value : logs) sum += value == kLogZero ? 0 : std::exp(value);
  return sum;
}

std::optional<std::string> RowSumFault(const Model& model, const Factor& table) {
  const std::span<const int> parents = std::span(table.scope).first(table.scope.size() - 1);
  const int64_t states = model.domains[table.scope.back()];
  for (int64_t row = 0; row * states < std::ssize(table.log_values); ++row) {
    const double sum = SumOfRow(std::span(table.log_values).subspan(row * states, states));
    if (std::abs(sum - 1) <= kRowTolerance) continue;
    return absl::StrCat(RowLabel(model, parents, StatesOfRow(model, parents, row)), " sums to ",
                        sum, ", not to 1");
  }
  return std::nullopt;
}

}  // namespace bracket
