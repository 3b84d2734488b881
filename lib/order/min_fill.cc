#include "lib/order/min_fill.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "lib/order/bit_rows.h"

namespace bracket::ordering {
namespace {

// Keeping the fill up to date takes time cubic in the width. Past this degree, which no exact
// method can afford anyway, the score is the weight of the neighbours instead.
constexpr int kMaxFillDegree = 64;

// The least of many scores that change often: blocks that are rescanned only after a change.
class Scores {
 public:
  explicit Scores(int size)
      : keys_(kBlock * ((size + kBlock - 1) / kBlock), kAbsent),
        least_(keys_.size() / kBlock, kChanged) {}

  void Set(int vertex, float score) {
    // Floats that are not negative sort as their bits do, and integers vectorise.
    SetKey(vertex, std::bit_cast<int32_t>(score));
  }

  int TakeLeast() {
    int32_t least = kAbsent;
    for (int block = 0; block < least_.size(); ++block) {
      if (least_[block] == kChanged) {
        int32_t key = kAbsent;
        for (int i = 0; i < kBlock; ++i) key = std::min(key, keys_[block * kBlock + i]);
        least_[block] = key;
      }
      least = std::min(least, least_[block]);
    }
    const auto block = std::find(least_.begin(), least_.end(), least) - least_.begin();
    const auto place = std::find(keys_.begin() + block * kBlock, keys_.end(), least);
    const int vertex = static_cast<int>(place - keys_.begin());
    SetKey(vertex, kAbsent);
    return vertex;
  }

 private:
  static constexpr int kBlock = 32;
  static constexpr int32_t kAbsent = std::numeric_limits<int32_t>::max();
  static constexpr int32_t kChanged = -1;

  void SetKey(int vertex, int32_t key) {
    keys_[vertex] = key;
    least_[vertex / kBlock] = kChanged;
  }

  std::vector<int32_t> keys_;
  std::vector<int32_t> least_;
};

class MinFill {
 public:
  MinFill(const Graph& graph, double noise, Random& random, Effort& effort)
      : effort_(effort),
        words_(WordsFor(graph.size())),
        rows_(static_cast<size_t>(graph.size()) * words_),
        touched_(words_),
        vertices_(graph.size()),
        scores_(graph.size()),
        tracks_fill_(graph.arc_count() <= int64_t{kMaxFillDegree} * graph.size()) {
    for (int vertex = 0; vertex < graph.size(); ++vertex) {
      vertices_[vertex].weight = 4 * graph.weight(vertex) / kOneBit;
      vertices_[vertex].scale = static_cast<float>(1 + noise * random.Uniform());
      SetBit(touched_.data(), vertex);
    }
    for (int vertex = 0; vertex < graph.size() && effort.Spend(20); ++vertex) {
      for (const int other : graph.neighbours(vertex)) {
        if (other < vertex) Join(vertex, other);
      }
    }
  }

  std::vector<int> Run() {
    std::vector<int> order;
    order.reserve(vertices_.size());
    while (order.size() < vertices_.size() && effort_.Spend(80 + 6 * words_)) {
      Rescore();
      order.push_back(scores_.TakeLeast());
      Eliminate(order.back());
    }
    return order;
  }

 private:
  struct Vertex {
    int64_t weight = 0;
    int64_t around = 0;  // the weight of its neighbours
    int64_t fill = 0;    // a missing edge weighs the product of its ends
    float scale = 1;
  };

  uint64_t* Row(int vertex) { return &rows_[static_cast<size_t>(vertex) * words_]; }

  void Rescore() {
    ForEachBit(
        words_, [&](int i) { return std::exchange(touched_[i], 0); },
        [&](int vertex) {
          const Vertex& v = vertices_[vertex];
          const int64_t score = (tracks_fill_ ? 16 * v.fill : 0) + v.around;
          scores_.Set(vertex, static_cast<float>(score) * v.scale);
        });
  }

  void Join(int a, int b) {
    uint64_t* row_a = Row(a);
    uint64_t* row_b = Row(b);
    Vertex& at_a = vertices_[a];
    Vertex& at_b = vertices_[b];
    int64_t steps = 5;
    if (tracks_fill_) {
      const int64_t edge = at_a.weight * at_b.weight;
      int64_t shared = 0;
      ForEachBit(
          words_,
          [&](int i) {
            touched_[i] |= row_a[i] & row_b[i];
            return row_a[i] & row_b[i];
          },
          [&](int common) {
            vertices_[common].fill -= edge;
            shared += vertices_[common].weight;
            steps += 2;
          });
      at_a.fill += at_b.weight * (at_a.around - shared);
      at_b.fill += at_a.weight * (at_b.around - shared);
      steps += 15 + 2 * words_;
    }
    at_a.around += at_b.weight;
    at_b.around += at_a.weight;
    SetBit(row_a, b);
    SetBit(row_b, a);
    effort_.Spend(steps);
  }

  void Eliminate(int vertex) {
    const uint64_t* row = Row(vertex);
    around_.clear();
    ForEachBit(
        words_, [&](int i) { return row[i]; }, [&](int other) { around_.push_back(other); });
    if (tracks_fill_ && around_.size() > kMaxFillDegree) StopTrackingFill(vertex);
    const Vertex& gone = vertices_[vertex];
    for (const int a : around_) {
      if (tracks_fill_ && gone.fill == 0) break;
      const uint64_t* row_a = Row(a);
      ForEachBit(
          a / 64 + 1, [&](int i) { return row[i] & ~row_a[i]; },
          [&](int b) {
            if (b < a) Join(a, b);
          });
    }
    for (const int a : around_) {
      Vertex& at_a = vertices_[a];
      at_a.around -= gone.weight;
      at_a.fill -= gone.weight * (at_a.around - (gone.around - at_a.weight));
      ClearBit(Row(a), vertex);
      SetBit(touched_.data(), a);
    }
    ClearBit(touched_.data(), vertex);
    vertices_[vertex].around = -1;
    effort_.Spend(std::ssize(around_) * (10 + words_));
  }

  void StopTrackingFill(int taken) {
    tracks_fill_ = false;
    for (int vertex = 0; vertex < vertices_.size(); ++vertex) {
      if (vertex != taken && vertices_[vertex].around >= 0) SetBit(touched_.data(), vertex);
    }
  }

  Effort& effort_;
  int words_;
  std::vector<uint64_t> rows_;
  std::vector<uint64_t> touched_;  // the vertices whose score is out of date
  std::vector<Vertex> vertices_;   // `around` is -1 for those eliminated
  std::vector<int> around_;
  Scores scores_;
  bool tracks_fill_;
};

}  // namespace

std::vector<int> MinFillOrder(const Graph& graph, double noise, Random& random, Effort& effort) {
  return MinFill(graph, noise, random, effort).Run();
}

}  // namespace bracket::ordering
