#include "lib/order/sparse_elimination.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace bracket::ordering {
namespace {

// A graph under elimination, with a queue of the vertices of low degree. Eliminated vertices linger
// in the lists of their neighbours, so that a hub costs nothing each time that it loses one.
class ShrinkingGraph {
 public:
  ShrinkingGraph(const Graph& graph, int max_degree, Effort& effort)
      : graph_(graph), effort_(effort), queues_(max_degree + 1) {
    vertices_.reserve(graph.size());
    arena_.reserve(2 * graph.arc_count());
    eliminated_.reserve(graph.size());
    for (int vertex = 0; vertex < graph.size(); ++vertex) {
      const int degree = graph.degree(vertex);
      vertices_.push_back({std::ssize(arena_), degree, degree, degree});
      arena_.insert(arena_.end(), graph.neighbours(vertex).begin(), graph.neighbours(vertex).end());
      Enqueue(vertex);
      if (!effort.Spend(20 + degree)) return;
    }
  }

  int remaining() const { return graph_.size() - static_cast<int>(eliminated_.size()); }

  // A vertex of least degree among those whose neighbours changed since they were last taken.
  // If there is none, -1.
  int Take() {
    while (lowest_ < queues_.size() && effort_.Spend(10)) {
      std::vector<int>& queue = queues_[lowest_];
      if (queue.empty()) {
        ++lowest_;
        continue;
      }
      const int vertex = queue.back();
      queue.pop_back();
      if (vertices_[vertex].queued_at != lowest_) continue;
      vertices_[vertex].queued_at = -1;
      around_.clear();
      for (const int other : List(vertex)) {
        if (Alive(other)) around_.push_back(other);
      }
      return vertex;
    }
    return -1;
  }

  bool IsSafe(int taken) {
    // Each edge that is missing must end at one and the same neighbour: these are the candidates.
    int first = -1;
    int second = -1;
    bool complete = true;
    for (int i = 1; i < around_.size(); ++i) {
      for (int j = 0; j < i; ++j) {
        const int a = around_[i];
        const int b = around_[j];
        if (Joined(a, b)) continue;
        if (std::exchange(complete, false)) {
          if (graph_.weight(a) <= graph_.weight(taken)) first = a;
          if (graph_.weight(b) <= graph_.weight(taken)) second = b;
        }
        if (first != a && first != b) first = -1;
        if (second != a && second != b) second = -1;
        if (first < 0 && second < 0) return false;
      }
    }
    return true;
  }

  void Eliminate(int taken) {
    eliminated_.push_back(taken);
    vertices_[taken].degree = -1;
    for (int i = 1; i < around_.size(); ++i) {
      for (int j = 0; j < i; ++j) {
        if (Joined(around_[i], around_[j])) continue;
        Append(around_[i], around_[j]);
        Append(around_[j], around_[i]);
      }
    }
    for (const int other : around_) {
      --vertices_[other].degree;
      Enqueue(other);
    }
    effort_.Spend(30 + 10 * std::ssize(around_));
  }

  Peeling Finish() && {
    if (effort_.stopped()) return {};
    Peeling reduction{.eliminated = std::move(eliminated_)};
    std::vector<int>& names = reduction.names;
    std::vector<int> numbers(graph_.size());
    std::vector<Weight> weights;
    std::vector<Edge> edges;
    edges.reserve(arena_.size() / 2);
    for (int vertex = 0; vertex < graph_.size(); ++vertex) {
      if (!Alive(vertex)) continue;
      numbers[vertex] = static_cast<int>(names.size());
      names.push_back(vertex);
      weights.push_back(graph_.weight(vertex));
      for (const int other : List(vertex)) {
        if (other < vertex && Alive(other)) edges.emplace_back(numbers[other], numbers[vertex]);
      }
      if (!effort_.Spend(10 + 4 * vertices_[vertex].length)) return {};
    }
    reduction.rest = Graph(std::move(weights), edges, effort_);
    return reduction;
  }

 private:
  struct Vertex {
    int64_t start;  // of its list in the arena
    int length;
    int capacity;
    int degree;  // -1 once eliminated
    int queued_at = -1;
  };
  // A hub's neighbours, as far as its list has been read.
  struct Index {
    absl::flat_hash_set<int> members;
    int read = 0;
  };
  static constexpr int kLongestScan = 256;

  bool Alive(int vertex) const { return vertices_[vertex].degree >= 0; }
  std::span<int> List(int vertex) {
    return {arena_.data() + vertices_[vertex].start, static_cast<size_t>(vertices_[vertex].length)};
  }

  bool Joined(int a, int b) {
    if (vertices_[a].length > vertices_[b].length) std::swap(a, b);
    const std::span<const int> list = List(a);
    if (list.size() <= kLongestScan) {
      effort_.Spend(8 + std::ssize(list) / 4);
      return std::count(list.begin(), list.end(), b) > 0;
    }
    Index& index = indexes_[a];
    effort_.Spend(20 * (1 + std::ssize(list) - index.read));
    for (; index.read < list.size(); ++index.read) index.members.insert(list[index.read]);
    return index.members.contains(b);
  }

  void Append(int vertex, int other) {
    Vertex& entry = vertices_[vertex];
    if (entry.length == entry.capacity && entry.length <= kLongestScan) {
      const std::span<int> list = List(vertex);
      const auto end = std::remove_if(list.begin(), list.end(), [&](int v) { return !Alive(v); });
      entry.length = static_cast<int>(end - list.begin());
    }
    if (entry.length == entry.capacity) {
      const int64_t start = std::ssize(arena_);
      entry.capacity *= 2;
      arena_.resize(start + entry.capacity);
      std::copy_n(arena_.begin() + entry.start, entry.length, arena_.begin() + start);
      entry.start = start;
    }
    arena_[entry.start + entry.length++] = other;
    ++entry.degree;
    effort_.Spend(15);
  }

  void Enqueue(int vertex) {
    Vertex& entry = vertices_[vertex];
    if (entry.queued_at == entry.degree) return;
    entry.queued_at = entry.degree;
    if (entry.degree >= queues_.size()) return;
    queues_[entry.degree].push_back(vertex);
    lowest_ = std::min(lowest_, entry.degree);
  }

  const Graph& graph_;
  Effort& effort_;
  std::vector<Vertex> vertices_;
  std::vector<int> arena_;
  absl::flat_hash_map<int, Index> indexes_;
  std::vector<std::vector<int>> queues_;  // by degree
  int lowest_ = 0;
  std::vector<int> around_;  // the neighbours of the vertex last taken
  std::vector<int> eliminated_;
};

}  // namespace

std::vector<int> Peeling::Complete(std::span<const int> order) const {
  std::vector<int> whole = eliminated;
  for (const int vertex : order) whole.push_back(names[vertex]);
  return whole;
}

std::vector<int> Peeling::Restrict(std::span<const int> order) const {
  std::vector<int> numbers(order.size(), -1);
  for (int vertex = 0; vertex < names.size(); ++vertex) numbers[names[vertex]] = vertex;
  std::vector<int> part;
  for (const int vertex : order) {
    if (numbers[vertex] >= 0) part.push_back(numbers[vertex]);
  }
  return part;
}

Peeling Peel(const Graph& graph, Effort& effort) {
  constexpr int kMaxDegree = 12;
  ShrinkingGraph shrinking(graph, kMaxDegree, effort);
  for (int vertex = shrinking.Take(); vertex >= 0; vertex = shrinking.Take()) {
    if (shrinking.IsSafe(vertex)) shrinking.Eliminate(vertex);
  }
  return std::move(shrinking).Finish();
}

Peeling EliminateLowDegrees(const Graph& graph, int max_degree, int keep, Effort& effort) {
  ShrinkingGraph shrinking(graph, max_degree, effort);
  while (shrinking.remaining() > keep) {
    const int vertex = shrinking.Take();
    if (vertex < 0) break;
    shrinking.Eliminate(vertex);
  }
  return std::move(shrinking).Finish();
}

}  // namespace bracket::ordering
