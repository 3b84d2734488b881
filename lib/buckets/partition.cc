#include "lib/buckets/partition.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace bracket {

Partition PartitionByScope(std::span<const std::span<const int>> scopes,
                           std::span<const int> domains, const BucketLimits& limits) {
  if (scopes.size() == 1) return {{0}};
  std::vector<int> widest_first(scopes.size());
  std::iota(widest_first.begin(), widest_first.end(), 0);
  std::sort(widest_first.begin(), widest_first.end(), [&](int a, int b) {
    return std::pair(scopes[b].size(), a) < std::pair(scopes[a].size(), b);
  });

  struct Group {
    Scope scope;
    int functions = 0;
  };
  std::vector<Group> groups;
  Partition partition;
  Scope joint;
  for (const int table : widest_first) {
    const std::span<const int> scope = scopes[table];
    const auto covers = [&](int member) {
      return std::includes(scopes[member].begin(), scopes[member].end(), scope.begin(),
                           scope.end());
    };
    size_t chosen = 0;
    for (; chosen < groups.size(); ++chosen) {
      Group& group = groups[chosen];
      joint.clear();
      std::set_union(group.scope.begin(), group.scope.end(), scope.begin(), scope.end(),
                     std::back_inserter(joint));
      const bool grows = joint.size() > group.scope.size();
      if (grows && !limits.Allow(joint, domains)) continue;
      if (grows || std::none_of(partition[chosen].begin(), partition[chosen].end(), covers)) {
        if (group.functions == limits.functions) continue;
        ++group.functions;
      }
      group.scope.swap(joint);
      break;
    }
    if (chosen == groups.size()) {
      groups.push_back({{scope.begin(), scope.end()}, 1});
      partition.emplace_back();
    }
    partition[chosen].push_back(table);
  }
  return partition;
}

}  // namespace bracket
