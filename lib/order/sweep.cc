#include "lib/order/sweep.h"

#include <algorithm>
#include <cmath>
#include <queue>

namespace bracket::ordering {
namespace {

class Sweep {
 public:
  Sweep(const Graph& graph, const SweepStyle& style, Random& random, Effort& effort)
      : graph_(graph),
        style_(style),
        random_(random),
        effort_(effort),
        distance_(graph.size(), -1),
        priority_(graph.size()),
        state_(graph.size(), State::kAhead) {}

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
  struct Candidate {
    float priority;
    int age;  // first come, first served keeps the front straight
    int vertex;
    bool operator<(const Candidate& other) const {
      return priority != other.priority ? priority < other.priority : age > other.age;
    }
  };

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
    if (reached_.size() < 8) return;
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
      const int vertex = candidates_.top().vertex;
      candidates_.pop();
      if (state_[vertex] == State::kEliminated) continue;
      Reach(vertex);
      state_[vertex] = State::kEliminated;
      order_.push_back(vertex);
      for (const int other : graph_.neighbours(vertex)) Reach(other);
    }
  }

  // Puts `vertex` in the front, after which it adds nothing to the cost of its neighbours.
  void Reach(int vertex) {
    if (state_[vertex] != State::kAhead || !effort_.Spend(15 * graph_.degree(vertex))) return;
    state_[vertex] = State::kInFront;
    const float cost = Cost(vertex);
    Raise(vertex, cost);
    for (const int other : graph_.neighbours(vertex)) {
      if (state_[other] != State::kEliminated) Raise(other, cost);
    }
  }

  void Raise(int vertex, float gain) {
    candidates_.push({priority_[vertex] += gain, static_cast<int>(order_.size()), vertex});
  }

  const Graph& graph_;
  SweepStyle style_;
  Random& random_;
  Effort& effort_;
  std::vector<int> distance_;
  std::vector<int> reached_;
  std::vector<float> priority_;
  std::vector<State> state_;
  std::priority_queue<Candidate> candidates_;
  std::vector<int> order_;
};

}  // namespace

std::vector<int> SweepOrder(const Graph& graph, const SweepStyle& style, Random& random,
                            Effort& effort) {
  return Sweep(graph, style, random, effort).Run();
}

}  // namespace bracket::ordering
