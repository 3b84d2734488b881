#include "lib/model/model.h"

#include <algorithm>

namespace bracket {
namespace {

constexpr int64_t kBytesPerBlock = 16;  // the allocator's

int64_t HeapBytes(const std::string& text) {
  return text.size() > std::string().capacity() ? std::ssize(text) + kBytesPerBlock : 0;
}

template <typename Item>
int64_t HeapBytes(const std::vector<Item>& items) {
  auto bytes =
      static_cast<int64_t>(items.empty() ? 0 : items.size() * sizeof(Item) + kBytesPerBlock);
  if constexpr (requires { items.front().size(); }) {
    for (const Item& item : items) bytes += HeapBytes(item);
  }
  return bytes;
}

}  // namespace

int64_t Model::Bytes() const {
  // The index by name holds each name again.
  int64_t bytes = FactorGraph::Bytes() + 2 * HeapBytes(variable_names) + HeapBytes(state_names) +
                  HeapBytes(decisions) + HeapBytes(utilities) + HeapBytes(noisy_nodes);
  for (const Decision& decision : decisions) bytes += HeapBytes(decision.informed_by);
  for (const UtilityTable& table : utilities)
    bytes += HeapBytes(table.name) + HeapBytes(table.scope) + HeapBytes(table.values);
  for (const NoisyMax& node : noisy_nodes)
    bytes += HeapBytes(node.parents) + HeapBytes(node.causes) + HeapBytes(node.leak);
  return bytes + (costs ? HeapBytes(costs->tables) : 0);
}

double Model::LogWeight(std::span<const int> assignment) const {
  double sum = FactorGraph::LogWeight(assignment);
  for (const NoisyMax& node : noisy_nodes) sum += LogProbability(node, assignment);
  return sum;
}

std::string Model::VariableName(int variable) const {
  return named() ? variable_names[variable] : std::to_string(variable);
}

std::string Model::StateName(int variable, int state) const {
  return named() ? state_names[variable][state] : std::to_string(state);
}

std::string Model::Label(int variable) const {
  return named() ? '"' + variable_names[variable] + '"' : std::to_string(variable);
}

}  // namespace bracket
