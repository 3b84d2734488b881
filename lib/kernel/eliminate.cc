#include "lib/kernel/eliminate.h"

#include <algorithm>
#include <iterator>

#include "absl/container/inlined_vector.h"
#include "lib/kernel/contraction.h"

namespace bracket {
namespace {

constexpr double kLeastJointToFold = 1 << 11;
constexpr double kMostFoldedEntries = 1 << 14;  // stays in the second-level cache

Scope Sorted(std::span<const int> scope) {
  Scope sorted(scope.begin(), scope.end());
  std::sort(sorted.begin(), sorted.end());
  return sorted;
}

// Replaces groups of small inputs by their products, which `storage` keeps, so that each entry of
// the joint table reads few operands.
std::vector<TableView> FoldSmallInputs(std::span<const int> domains,
                                       std::span<const TableView> inputs, const Scope& joint,
                                       Reduction reduction, std::vector<Factor>& storage) {
  const double limit = std::min(kMostFoldedEntries, TableSize(joint, domains) / 16);
  std::vector<TableView> folded;
  std::vector<std::pair<Scope, TableView>> small;
  for (const TableView& input : inputs) {
    if (TableSize(input.scope, domains) > limit) {
      folded.push_back(input);
    } else {
      small.emplace_back(Sorted(input.scope), input);
    }
  }
  // Inputs on the fastest axes go together, which leaves the other groups constant along lanes.
  std::stable_sort(small.begin(), small.end(), [](const auto& a, const auto& b) {
    return (a.first.empty() ? -1 : a.first.back()) > (b.first.empty() ? -1 : b.first.back());
  });
  std::vector<std::pair<Scope, std::vector<TableView>>> groups;
  for (const auto& entry : small) {
    auto group = std::find_if(groups.begin(), groups.end(), [&](const auto& candidate) {
      return TableSize(UnionOf(candidate.first, entry.first), domains) <= limit;
    });
    if (group == groups.end()) group = groups.emplace(groups.end());
    group->first = UnionOf(group->first, entry.first);
    group->second.push_back(entry.second);
  }

  Scope fastest;
  for (size_t i = joint.size();
       i-- > 0 && TableSize(fastest, domains) * domains[joint[i]] <= 512;) {
    fastest.insert(fastest.begin(), joint[i]);
  }
  storage.reserve(groups.size());
  for (auto& [scope, members] : groups) {
    // Spread over all the fastest axes, a product is read as plain vectors.
    const Scope spread = UnionOf(scope, fastest);
    if (spread.size() < scope.size() + fastest.size() && TableSize(spread, domains) <= limit) {
      scope = spread;
    } else if (members.size() == 1) {
      folded.push_back(members[0]);
      continue;
    }
    storage.push_back(EliminateToFactor(domains, members, scope, reduction));
    folded.push_back(ViewOf(storage.back()));
  }
  return folded;
}

}  // namespace

Scope UnionOf(std::span<const int> a, std::span<const int> b) {
  Scope both;
  both.reserve(a.size() + b.size());
  std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
  return both;
}

Scope IntersectionOf(std::span<const int> a, std::span<const int> b) {
  Scope shared;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(shared));
  return shared;
}

bool Eliminate(std::span<const int> domains, std::span<const TableView> inputs,
               std::span<const int> scope, double* output, Reduction reduction,
               const Resources& resources) {
  std::vector<Factor> storage;
  std::vector<TableView> folded;
  if (inputs.size() > 1) {
    absl::InlinedVector<int, 64> joint(scope.begin(), scope.end());
    for (const TableView& input : inputs) {
      for (const int variable : input.scope) {
        const auto* place = std::lower_bound(joint.begin(), joint.end(), variable);
        if (place == joint.end() || *place != variable) joint.insert(place, variable);
      }
    }
    if (TableSize(joint, domains) >= kLeastJointToFold) {
      folded = FoldSmallInputs(domains, inputs, {joint.begin(), joint.end()}, reduction, storage);
      inputs = folded;
    }
  }
  absl::InlinedVector<Layout, 8> layouts;
  absl::InlinedVector<const double*, 8> tables;
  for (const TableView& input : inputs) {
    layouts.push_back({input.scope, input.strides});
    tables.push_back(input.values);
  }
  return Contraction(domains, layouts, scope).Run(reduction, tables.data(), output, resources);
}

Factor EliminateToFactor(std::span<const int> domains, std::span<const TableView> inputs,
                         Scope scope, Reduction reduction) {
  Factor result{std::move(scope)};
  result.log_values.resize(static_cast<size_t>(TableSize(result.scope, domains)));
  const Stop never;
  Workers alone(1);
  Eliminate(domains, inputs, result.scope, result.log_values.data(), reduction,
            {never, alone, nullptr});
  return result;
}

}  // namespace bracket
