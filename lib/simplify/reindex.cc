#include "lib/simplify/reindex.h"

#include <algorithm>

namespace bracket {

void Reindexer::Start(const Factor& source, std::span<const int> domains) {
  values_ = source.log_values.data();
  sizes_.resize(source.scope.size());
  strides_.resize(source.scope.size());
  int64_t stride = 1;
  for (size_t i = source.scope.size(); i-- > 0; stride *= sizes_[i]) {
    sizes_[i] = domains[source.scope[i]];
    strides_[i] = stride;
  }
  axes_.clear();
  offsets_.clear();
}

void Reindexer::Fix(int position, int state) { values_ += strides_[position] * state; }

int64_t* Reindexer::OffsetsOf(int variable, int size) {
  auto axis = std::find_if(axes_.begin(), axes_.end(),
                           [&](const Axis& other) { return other.variable >= variable; });
  if (axis == axes_.end() || axis->variable != variable) {
    axis = axes_.insert(axis, {variable, size, static_cast<int>(offsets_.size())});
    offsets_.resize(offsets_.size() + size);
  }
  return &offsets_[axis->first];
}

void Reindexer::Rename(int position, int variable) {
  int64_t* offsets = OffsetsOf(variable, sizes_[position]);
  for (int state = 0; state < sizes_[position]; ++state) {
    offsets[state] += strides_[position] * state;
  }
}

void Reindexer::Follow(int position, int variable, std::span<const int> states) {
  int64_t* offsets = OffsetsOf(variable, static_cast<int>(states.size()));
  for (const int state : states) *offsets++ += strides_[position] * state;
}

double* Reindexer::Copy(size_t axis, const double* from, double* to) const {
  const int64_t* offsets = &offsets_[axes_[axis].first];
  const int size = axes_[axis].size;
  if (axis + 1 == axes_.size()) {
    for (int state = 0; state < size; ++state) to[state] = from[offsets[state]];
    return to + size;
  }
  for (int state = 0; state < size; ++state) to = Copy(axis + 1, from + offsets[state], to);
  return to;
}

Factor Reindexer::Finish() {
  if (axes_.empty()) return {{}, {*values_}};
  Factor copy;
  copy.scope.reserve(axes_.size());
  size_t size = 1;
  for (const Axis& axis : axes_) {
    copy.scope.push_back(axis.variable);
    size *= axis.size;
  }
  copy.log_values.resize(size);
  Copy(0, values_, copy.log_values.data());
  return copy;
}

FactorGraph Condition(const FactorGraph& graph, const Evidence& evidence) {
  FactorGraph result{graph.domains};
  Assignment fixed(graph.domains.size(), 0);
  for (const Observation& observation : evidence) {
    result.domains[observation.variable] = 1;
    fixed[observation.variable] = observation.state;
  }
  long double constant = graph.log_constant;
  std::vector<int> unary(graph.domains.size(), -1);
  Reindexer reindexer;
  for (const Factor& factor : graph.factors) {
    // What is left with one variable is gathered in place: heavy evidence leaves little else.
    int free_count = 0;
    int free_variable = 0;
    int64_t free_stride = 0;
    int64_t offset = 0;
    for (const int variable : factor.scope) {
      offset = offset * graph.domains[variable] + fixed[variable];
      free_stride *= graph.domains[variable];
      if (result.domains[variable] == 1) continue;
      ++free_count;
      free_variable = variable;
      free_stride = 1;
    }
    if (free_count == 0) {
      constant += factor.log_values[offset];
    } else if (free_count == 1) {
      if (unary[free_variable] < 0) {
        unary[free_variable] = static_cast<int>(result.factors.size());
        result.factors.push_back(
            {{free_variable}, std::vector<double>(graph.domains[free_variable])});
      }
      for (double& value : result.factors[unary[free_variable]].log_values) {
        value += factor.log_values[offset];
        offset += free_stride;
      }
    } else if (free_count == factor.scope.size() &&
               std::is_sorted(factor.scope.begin(), factor.scope.end())) {
      result.factors.push_back(factor);
    } else {
      reindexer.Start(factor, graph.domains);
      for (int position = 0; position < factor.scope.size(); ++position) {
        const int variable = factor.scope[position];
        if (result.domains[variable] == 1) {
          reindexer.Fix(position, fixed[variable]);
        } else {
          reindexer.Rename(position, variable);
        }
      }
      result.factors.push_back(reindexer.Finish());
    }
  }
  result.log_constant = static_cast<double>(constant);
  return result;
}

Assignment WithEvidence(Assignment assignment, const Evidence& evidence) {
  for (const Observation& seen : evidence) assignment[seen.variable] = seen.state;
  return assignment;
}

std::vector<int> PositionsOf(std::span<const int> order) {
  std::vector<int> positions(order.size());
  for (int position = 0; position < order.size(); ++position) positions[order[position]] = position;
  return positions;
}

FactorGraph Renumber(const FactorGraph& graph, std::span<const int> order) {
  const std::vector<int> positions = PositionsOf(order);
  FactorGraph result{{}, {}, graph.log_constant};
  result.domains.reserve(order.size());
  for (const int variable : order) result.domains.push_back(graph.domains[variable]);
  result.factors.reserve(graph.factors.size());
  std::vector<bool> mentioned(order.size());
  Reindexer reindexer;
  for (const Factor& factor : graph.factors) {
    if (factor.scope.empty()) {
      result.log_constant += factor.log_values[0];
      continue;
    }
    reindexer.Start(factor, graph.domains);
    for (int position = 0; position < factor.scope.size(); ++position) {
      reindexer.Rename(position, positions[factor.scope[position]]);
      mentioned[positions[factor.scope[position]]] = true;
    }
    result.factors.push_back(reindexer.Finish());
  }
  for (int variable = 0; variable < order.size(); ++variable) {
    if (mentioned[variable]) continue;
    result.factors.push_back({{variable}, std::vector<double>(result.domains[variable])});
  }
  return result;
}

Assignment Unnumber(std::span<const int> assignment, std::span<const int> order) {
  Assignment result(order.size());
  for (size_t i = 0; i < order.size(); ++i) result[order[i]] = assignment[i];
  return result;
}

}  // namespace bracket
