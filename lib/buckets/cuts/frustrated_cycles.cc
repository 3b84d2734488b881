#include "lib/buckets/cuts/frustrated_cycles.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

namespace bracket {

CycleFinder::CycleFinder(int nodes, std::span<const Edge> edges)
    : first_arc_(nodes + 2), arcs_(2 * edges.size()), labels_(nodes) {
  for (const Edge& edge : edges) {
    ++first_arc_[edge.first + 2];
    ++first_arc_[edge.second + 2];
  }
  for (size_t i = 2; i < first_arc_.size(); ++i) first_arc_[i] += first_arc_[i - 1];
  for (const Edge& edge : edges) {
    arcs_[first_arc_[edge.first + 1]++] = {edge.second, edge.index};
    arcs_[first_arc_[edge.second + 1]++] = {edge.first, edge.index};
  }
}

// Dijkstra's search, where an edge's length is how far it is from its sign. A cycle of odd sign is
// violated by what its length lacks of 2.
std::vector<Term> CycleFinder::Find(int start, std::span<const double> agreements, int reach) {
  constexpr double kHop = 2e-3;  // favours short cycles, and ignores violations as slight as this
  const int fixed = static_cast<int>(labels_.size()) - 1;
  const int search = ++searches_;
  labels_[start] = {0, search, -1, 0, false, false};
  heap_.assign(1, {0, start});
  double shortest = 2;
  int ends[2] = {-1, -1};
  Term closing = 0;
  Term last_step = 0;
  while (!heap_.empty() && reach > 0) {
    std::pop_heap(heap_.begin(), heap_.end());
    const int node = heap_.back().second;
    heap_.pop_back();
    Label& here = labels_[node];
    if (2 * here.distance >= shortest) break;
    if (std::exchange(here.settled, true) || node == fixed) continue;
    --reach;
    for (int arc = first_arc_[node]; arc < first_arc_[node + 1]; ++arc) {
      const auto [to, index] = arcs_[arc];
      if (to == here.parent) continue;
      const double agreement = agreements[index];
      Label& there = labels_[to];
      if (there.search == search) {
        const bool negative = here.odd == there.odd;
        const double length =
            here.distance + there.distance + 1 + (negative ? agreement : -agreement) + kHop;
        // A label that is not settled may still be replaced, so its last step is recorded now.
        if (length < shortest) {
          shortest = length;
          ends[0] = node;
          ends[1] = there.parent;
          closing = 2 * index + negative;
          last_step = there.term;
        }
      }
      const double distance = here.distance + 1 - std::abs(agreement) + kHop;
      if (there.search == search && (there.settled || there.distance <= distance)) continue;
      there = {distance, search, node, 2 * index + (agreement < 0), here.odd != (agreement < 0),
               false};
      heap_.emplace_back(-distance, to);
      std::push_heap(heap_.begin(), heap_.end());
    }
  }
  if (ends[0] < 0) return {};

  std::vector<Term> cycle = {closing};
  if (ends[1] < 0) {
    ends[1] = start;
  } else {
    cycle.push_back(last_step);
  }
  while (ends[0] != ends[1]) {
    int& farther = ends[labels_[ends[0]].distance < labels_[ends[1]].distance];
    cycle.push_back(labels_[farther].term);
    farther = labels_[farther].parent;
  }
  std::sort(cycle.begin(), cycle.end());
  return cycle;
}

std::vector<int> CycleFinder::Round(std::span<const double> agreements) const {
  const int fixed = static_cast<int>(labels_.size()) - 1;
  std::vector<int> spins(labels_.size(), -1);
  // Prim's algorithm; an entry is how decided an edge is, and twice a node plus its spin.
  std::priority_queue<std::pair<double, int>> frontier;
  frontier.emplace(1, 2 * fixed);
  while (!frontier.empty()) {
    const int node = frontier.top().second / 2;
    const int spin = frontier.top().second % 2;
    frontier.pop();
    if (spins[node] >= 0) continue;
    spins[node] = spin;
    for (int arc = first_arc_[node]; arc < first_arc_[node + 1]; ++arc) {
      const auto [to, index] = arcs_[arc];
      if (spins[to] >= 0) continue;
      frontier.emplace(std::abs(agreements[index]), 2 * to + (spin ^ (agreements[index] < 0)));
    }
  }
  spins.pop_back();
  return spins;
}

}  // namespace bracket
