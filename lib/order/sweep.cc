#include "lib/order/sweep.h"

#include <queue>

namespace bracket::ordering {
namespace {

class Sweep {
 public:
  Sweep(const Graph& graph, double greed, Random& random, Effort& effort)
      : graph_(graph),
        greed_(greed),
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
    const int start = Farthest(member);
    const int end = Farthest(start);
    const float from_start = random_.Below(2) == 0 ? 0.5F : static_cast<float>(random_.Uniform());
    for (const int vertex : reached_) {
      float growth = Cost(vertex);
      for (const int other : graph_.neighbours(vertex)) growth += Cost(other);
      priority_[vertex] = -growth - from_start * static_cast<float>(distance_[vertex]);
      if (!effort_.Spend(5 + graph_.degree(vertex))) break;
    }
    Farthest(end);
    for (const int vertex : reached_) {
      priority_[vertex] += (1 - from_start) * static_cast<float>(distance_[vertex]);
    }
    return start;
  }

  float Cost(int vertex) const { return static_cast<float>(greed_ * Bits(graph_.weight(vertex))); }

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
  double greed_;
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

std::vector<int> SweepOrder(const Graph& graph, double greed, Random& random, Effort& effort) {
  return Sweep(graph, greed, random, effort).Run();
}

}  // namespace bracket::ordering
