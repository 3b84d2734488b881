#include "lib/order/sweep.h"

#include <algorithm>
#include <cmath>

namespace bracket::ordering {
namespace {

// A binary heap in which a vertex's priority can rise. One stale entry for each rise, as
// std::priority_queue would need, makes a sweep of a wide graph several times slower.
class Candidates {
 public:
  explicit Candidates(int size) : places_(size, -1) {}

  bool empty() const { return heap_.empty(); }

  // Also adds a vertex that is new. Among equals the earliest wins, which keeps the front straight.
  void Raise(int vertex, float priority, int time) {
    if (places_[vertex] < 0) {
      places_[vertex] = static_cast<int>(heap_.size());
      heap_.emplace_back();
    }
    SiftUp(places_[vertex], {priority, time, vertex});
  }

  int Pop() {
    const int vertex = heap_.front().vertex;
    const Entry last = heap_.back();
    heap_.pop_back();
    if (heap_.empty()) return vertex;
    int hole = 0;
    for (int child = 1; child < heap_.size(); child = 2 * hole + 1) {
      if (child + 1 < heap_.size()) child += heap_[child + 1].Beats(heap_[child]);
      Put(std::exchange(hole, child), heap_[child]);
    }
    SiftUp(hole, last);
    return vertex;
  }

 private:
  struct Entry {
    float priority;
    int time;
    int vertex;
    bool Beats(const Entry& other) const {
      return priority != other.priority ? priority > other.priority : time < other.time;
    }
  };

  void Put(int place, const Entry& entry) {
    heap_[place] = entry;
    places_[entry.vertex] = place;
  }

  void SiftUp(int place, const Entry& entry) {
    for (; place > 0 && entry.Beats(heap_[(place - 1) / 2]); place = (place - 1) / 2) {
      Put(place, heap_[(place - 1) / 2]);
    }
    Put(place, entry);
  }

  std::vector<Entry> heap_;
  std::vector<int> places_;
};

class Sweep {
 public:
  Sweep(const Graph& graph, const SweepStyle& style, Random& random, Effort& effort)
      : graph_(graph),
        style_(style),
        random_(random),
        effort_(effort),
        distance_(graph.size(), -1),
        priority_(graph.size()),
        state_(graph.size(), State::kAhead),
        candidates_(graph.size()) {}

  std::vector<int> Run() {
    order_.reserve(graph_.size());
    const int offset = random_.Below(graph_.size());
    for (int i = 0; i < graph_.size() && effort_.Spend(2); ++i) {
      const int vertex = (i + offset) % graph_.size();
      if (state_[vertex] == State::kAhead) Cross(Aim(vertex));
    }
    return std::move(order_);
  }

 private:
  enum class State : char { kAhead, kInFront, kEliminated };

  // Measures distances from `source`, and returns a random vertex among the farthest.
  int Farthest(int source) {
    for (const int vertex : reached_) distance_[vertex] = -1;
    reached_.assign(1, source);
    distance_[source] = 0;
    int last_level = 0;
    for (int next = 0; next < reached_.size(); ++next) {
      const int vertex = reached_[next];
      if (distance_[vertex] > distance_[reached_[last_level]]) last_level = next;
      for (const int other : graph_.neighbours(vertex)) {
        if (distance_[other] >= 0) continue;
        distance_[other] = distance_[vertex] + 1;
        reached_.push_back(other);
      }
      if (!effort_.Spend(10 + 2 * graph_.degree(vertex))) break;
    }
    return reached_[last_level + random_.Below(static_cast<int>(reached_.size()) - last_level)];
  }

  // Sets the priorities in the component of `member`, and returns where to start.
  int Aim(int member) {
    const int end = Farthest(Farthest(member));
    const float from_start = random_.Below(2) == 0 ? 0.5F : static_cast<float>(random_.Uniform());
    for (const int vertex : reached_) {
      priority_[vertex] = -from_start * static_cast<float>(distance_[vertex]);
    }
    Farthest(end);
    for (const int vertex : reached_) {
      priority_[vertex] += (1 - from_start) * static_cast<float>(distance_[vertex]);
    }
    if (style_.smoothing > 0) Smooth();
    const int start = *std::max_element(reached_.begin(), reached_.end(),
                                        [&](int a, int b) { return priority_[a] < priority_[b]; });
    for (const int vertex : reached_) {
      priority_[vertex] -= Cost(vertex);
      for (const int other : graph_.neighbours(vertex)) priority_[vertex] -= Cost(other);
      if (!effort_.Spend(5 + graph_.degree(vertex))) break;
    }
    return start;
  }

  // Centres the priorities on zero, and returns their root mean square.
  float Centre() {
    double sum = 0;
    double squares = 0;
    for (const int vertex : reached_) sum += priority_[vertex];
    const auto count = static_cast<double>(reached_.size());
    for (const int vertex : reached_) {
      priority_[vertex] -= static_cast<float>(sum / count);
      squares += priority_[vertex] * priority_[vertex];
    }
    return static_cast<float>(std::sqrt(squares / count));
  }

  // Averaging over neighbours leads towards the Fiedler vector, which finds the long direction of a
  // graph even where short cuts hide it from distances.
  void Smooth() {
    // In a very large graph a few passes reach too little of it to be worth their time.
    if (reached_.size() < 8 || reached_.size() > 20'000) return;
    const float spread = Centre();
    for (int round = 0; round < style_.smoothing; ++round) {
      for (const int vertex : reached_) {
        float sum = 0;
        for (const int other : graph_.neighbours(vertex)) sum += priority_[other];
        priority_[vertex] = sum / static_cast<float>(graph_.degree(vertex));
        if (!effort_.Spend(4 + graph_.degree(vertex))) return;
      }
      if (round % 4 != 3 && round + 1 < style_.smoothing) continue;
      const float scale = spread / std::max(Centre(), 1e-20F);
      for (const int vertex : reached_) priority_[vertex] *= scale;
    }
  }

  float Cost(int vertex) const {
    return static_cast<float>(style_.greed * Bits(graph_.weight(vertex)));
  }

  void Cross(int start) {
    Raise(start, 0);
    while (!candidates_.empty() && effort_.Spend(40)) {
      const int vertex = candidates_.Pop();
      Reach(vertex, State::kEliminated);
      order_.push_back(vertex);
      for (const int other : graph_.neighbours(vertex)) Reach(other, State::kInFront);
    }
  }

  // Once reached, a vertex adds nothing to the cost of eliminating its neighbours.
  void Reach(int vertex, State state) {
    const bool was_ahead = state_[vertex] == State::kAhead;
    state_[vertex] = std::max(state_[vertex], state);
    if (!was_ahead || !effort_.Spend(10 * graph_.degree(vertex))) return;
    const float cost = Cost(vertex);
    if (state == State::kInFront) Raise(vertex, cost);
    for (const int other : graph_.neighbours(vertex)) {
      if (state_[other] != State::kEliminated) Raise(other, cost);
    }
  }

  void Raise(int vertex, float gain) {
    candidates_.Raise(vertex, priority_[vertex] += gain, static_cast<int>(order_.size()));
  }

  const Graph& graph_;
  SweepStyle style_;
  Random& random_;
  Effort& effort_;
  std::vector<int> distance_;
  std::vector<int> reached_;
  std::vector<float> priority_;
  std::vector<State> state_;
  Candidates candidates_;
  std::vector<int> order_;
};

}  // namespace

std::vector<int> SweepOrder(const Graph& graph, const SweepStyle& style, Random& random,
                            Effort& effort) {
  return Sweep(graph, style, random, effort).Run();
}

}  // namespace bracket::ordering
