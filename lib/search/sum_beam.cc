#include "lib/search/sum_beam.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

#include "lib/kernel/log_sum.h"
#include "lib/search/sum_route.h"

namespace bracket {
namespace {

constexpr int64_t kBatch = 256;      // partial assignments whose reads of a table overlap
constexpr int64_t kPiece = 1 << 13;  // children that a thread takes between polls

// Reserved for each byte of history, since it stays resident once freed.
constexpr double kHistoryBytes = 2;

// A kept child, and the partial assignment of the next layer that it was merged into.
struct Edge {
  int parent;
  int state;
  int child;
  double share;  // of that one's mass
};

// Hands out the next `count` items of a slab, which are zero.
template <typename T>
T* Carve(double*& next, int64_t count) {
  return reinterpret_cast<T*>(std::exchange(next, next + (count * sizeof(T) + 7) / 8));
}

class Beam {
 public:
  Beam(const MiniBucketTree& tree, const SumRoute& route, const SumBeamOptions& options,
       const Resources& resources)
      : tree_(tree),
        domains_(tree.graph().domains),
        route_(route),
        options_(options),
        resources_(resources),
        words_(route.words) {}

  absl::StatusOr<SumBeamResult> Run() {
    if (absl::Status status = Allocate(); !status.ok()) return status;
    bounds_[0] = tree_.LogBound();
    count_ = bounds_[0] == kLogZero ? 0 : 1;
    for (const SumRoute::Step& step : route_.steps) {
      if (count_ == 0) return result_;
      if (resources_.stop.Reached() || !ScoreChildren(step) || !Advance(step)) return Stopped();
      if (traced() && !trace_memory_.back()) {
        return OutOfMemory("the search's history", sizeof(Edge) * options_.width,
                           *resources_.memory);
      }
    }
    if (count_ == 0) return result_;
    result_.kept.log_total = bounds_[0];
    if (options_.marginals && !TraceMarginals()) return Stopped();
    if (options_.assignment) TraceAssignment();
    return result_;
  }

 private:
  bool traced() const { return options_.marginals || options_.assignment; }

  absl::Status Allocate() {
    int states = 1;
    for (const SumRoute::Step& step : route_.steps)
      states = std::max(states, domains_[step.variable]);
    const int64_t width = options_.width;
    const double entries =
        static_cast<double>(width) * (2 * words_ + states + 4 + (traced() ? 6 : 0)) + 64;
    std::optional<Slab> slab = Slab::Make(resources_.memory, entries);
    if (!slab) return OutOfMemory("the search", entries * sizeof(double), *resources_.memory);
    slab_ = std::move(*slab);
    double* next = slab_.data();
    keys_ = Carve<uint64_t>(next, width * words_);
    next_keys_ = Carve<uint64_t>(next, width * words_);
    bounds_ = Carve<double>(next, width);
    slots_ = Carve<int>(next, 4 * width);
    scores_ = Carve<double>(next, width * states);
    if (traced()) edges_ = Carve<Edge>(next, 2 * width);
    return absl::OkStatus();
  }

  // Adds a table's entry to the score of each child of a batch. A message that leaves the variable
  // is taken out instead, since the tables that it stood for are now counted themselves.
  void Apply(const TableView& table, int variable, int64_t first, int64_t count) const {
    const int states = domains_[variable];
    const bool incoming = !table.scope.empty() && table.scope[0] == variable;
    uint64_t offsets[kBatch];
    std::fill_n(offsets, count, 0);
    uint64_t stride = 1;
    for (size_t axis = table.scope.size(); axis-- > incoming;
         stride *= domains_[table.scope[axis]]) {
      const SumRoute::Field field = route_.fields[table.scope[axis]];
      const uint64_t* words = keys_ + field.word * options_.width + first;
      if (std::has_single_bit(stride)) {
        const int up = std::countr_zero(stride);
        for (int64_t i = 0; i < count; ++i)
          offsets[i] += (words[i] >> field.shift & field.mask) << up;
      } else {
        for (int64_t i = 0; i < count; ++i)
          offsets[i] += (words[i] >> field.shift & field.mask) * stride;
      }
    }
    for (int state = 0; state < states; ++state) {
      double* const scores = scores_ + first * states + state;
      const double* const values = table.values + (incoming ? state * stride : 0);
      const double sign = incoming ? 1 : -1;
      for (int64_t i = 0; i < count; ++i) scores[i * states] += sign * values[offsets[i]];
    }
  }

  // Whether no later step reads the variable, and all that it forgets is that. Its states can then
  // be summed at once, which leaves each parent one child.
  bool IsLeaf(const SumRoute::Step& step) const {
    return !traced() && step.forgotten.size() == 1 && step.forgotten[0] == step.variable;
  }

  bool ScoreChildren(const SumRoute::Step& step) {
    const int variable = step.variable;
    const int states = domains_[variable];
    std::vector<TableView> tables = tree_.BucketInputs(variable);
    for (int node = tree_.plan().first[variable]; node < tree_.plan().first[variable + 1]; ++node) {
      tables.push_back(tree_.Message(node));
    }
    const int64_t piece = std::max(kBatch, kPiece / states);
    resources_.workers.ParallelFor((count_ + piece - 1) / piece, [&](int64_t index) {
      if (index > 0 && resources_.stop.Reached()) return;
      const int64_t end = std::min(count_, (index + 1) * piece);
      for (int64_t first = index * piece; first < end; first += kBatch) {
        const int64_t count = std::min(kBatch, end - first);
        for (int64_t i = first; i < first + count; ++i)
          std::fill_n(scores_ + i * states, states, bounds_[i]);
        for (const TableView& table : tables) Apply(table, variable, first, count);
        if (!IsLeaf(step)) continue;
        for (int64_t i = first; i < first + count; ++i) {
          bounds_[i] = std::accumulate(scores_ + i * states + 1, scores_ + (i + 1) * states,
                                       scores_[i * states], LogAdd);
        }
      }
    });
    if (IsLeaf(step)) std::copy_n(bounds_, count_, scores_);
    result_.nodes += count_;
    return count_ <= piece || !resources_.stop.Reached();
  }

  // The score from which children are kept: about the width's best, judged by an even sample.
  double Threshold(int64_t children) const {
    constexpr int64_t kSample = 2048;
    const double negligible =
        options_.log_negligible - std::log(static_cast<double>(children * route_.steps.size()));
    if (children <= options_.width) return negligible;
    std::vector<double> sample(std::min(children, kSample));
    const auto size = static_cast<int64_t>(sample.size());
    // A prime step visits every state of the variable alike.
    for (int64_t i = 0; i < size; ++i)
      sample[i] = scores_[size == children ? i : i * 2147483647 % children];
    const int64_t room = size == children ? options_.width : options_.width * 7 / 8;
    const auto last = sample.begin() + std::max<int64_t>(0, room * size / children - 1);
    std::nth_element(sample.begin(), last, sample.end(), std::greater<>());
    return std::max(negligible, *last);
  }

  // Makes the next layer out of the best children.
  bool Advance(const SumRoute::Step& step) {
    const int states = IsLeaf(step) ? 1 : domains_[step.variable];
    const int64_t width = options_.width;
    const double threshold =
        std::max(Threshold(count_ * states), std::numeric_limits<double>::lowest());
    std::vector<uint64_t> remembered(words_, ~uint64_t{0});
    for (const int variable : step.forgotten) {
      const SumRoute::Field& field = route_.fields[variable];
      remembered[field.word] &= ~(field.mask << field.shift);
    }
    const bool merging = !step.forgotten.empty() && !IsLeaf(step);
    const uint64_t slots = std::bit_ceil<uint64_t>(2 * std::min(width, count_ * states));
    if (merging) std::fill_n(slots_, slots, -1);

    const SumRoute::Field own = route_.fields[step.variable];
    std::vector<uint64_t> key(words_);
    int64_t edge_count = 0;
    double dropped = 0;  // over exp(threshold)
    int64_t made = 0;
    for (int64_t parent = 0; parent < count_; ++parent) {
      if (parent % (kPiece / 8) == kBatch && resources_.stop.Reached()) return false;
      for (int state = 0; state < states; ++state) {
        const double score = scores_[parent * states + state];
        if (score < threshold) {
          if (score != kLogZero) dropped += std::exp(std::max(score - threshold, -700.0));
          continue;
        }
        uint64_t hash = 0;
        for (int w = 0; w < words_; ++w) {
          key[w] = (keys_[w * width + parent] |
                    (w == own.word ? static_cast<uint64_t>(state) << own.shift : 0)) &
                   remembered[w];
          hash = (hash ^ hash >> 29 ^ key[w]) * 0x9e3779b97f4a7c15;
        }
        int* const slot = merging
                              ? Find(key, (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32, slots - 1)
                              : nullptr;
        int child = merging ? *slot : -1;
        if ((child < 0 && made == width) || edge_count == 2 * width) {
          result_.log_dropped = LogAdd(result_.log_dropped, score);
          continue;
        }
        if (child >= 0) {
          bounds_[child] = LogAdd(bounds_[child], score);
        } else {
          child = static_cast<int>(made++);
          if (merging) *slot = child;
          for (int w = 0; w < words_; ++w) next_keys_[w * width + child] = key[w];
          bounds_[child] = score;
        }
        if (traced()) edges_[edge_count++] = {static_cast<int>(parent), state, child, score};
      }
    }
    if (dropped > 0)
      result_.log_dropped = LogAdd(result_.log_dropped, threshold + std::log(dropped));
    std::swap(keys_, next_keys_);
    count_ = made;
    if (!traced()) return true;
    const std::span<Edge> edges(edges_, edge_count);
    for (Edge& edge : edges) edge.share = std::exp(edge.share - bounds_[edge.child]);
    trace_memory_.push_back(
        Reservation::Make(resources_.memory, kHistoryBytes * sizeof(Edge) * edges.size() + 96));
    if (trace_memory_.back()) layers_.emplace_back(edges.begin(), edges.end());
    return true;
  }

  // The slot that holds the key's place in the next layer, or the empty one where it belongs.
  int* Find(const std::vector<uint64_t>& key, uint64_t hash, uint64_t mask) const {
    for (;; ++hash) {
      int* const slot = &slots_[hash & mask];
      int same = 0;
      while (*slot >= 0 && same < words_ && next_keys_[same * options_.width + *slot] == key[same])
        ++same;
      if (*slot < 0 || same == words_) return slot;
    }
  }

  // Passes the kept mass back up, from each partial assignment to those that it was merged from.
  bool TraceMarginals() {
    result_.kept.marginals.resize(domains_.size());
    double* below = bounds_;
    double* above = scores_;
    below[0] = 1;
    for (size_t depth = layers_.size(); depth-- > 0; std::swap(below, above)) {
      if (resources_.stop.Reached()) return false;
      const int variable = route_.steps[depth].variable;
      std::vector<double>& marginal = result_.kept.marginals[variable];
      marginal.resize(domains_[variable]);
      std::fill_n(
          above, depth == 0 ? 1 : std::min<int64_t>(options_.width, std::ssize(layers_[depth - 1])),
          0);
      for (const Edge& edge : layers_[depth]) {
        marginal[edge.state] += edge.share * below[edge.child];
        above[edge.parent] += edge.share * below[edge.child];
      }
    }
    return true;
  }

  void TraceAssignment() {
    Assignment partial(domains_.size(), -1);
    int child = 0;
    for (size_t depth = layers_.size(); depth-- > 0;) {
      Edge best{0, 0, 0, -1};
      for (const Edge& edge : layers_[depth]) {
        if (edge.child == child && edge.share > best.share) best = edge;
      }
      partial[route_.steps[depth].variable] = best.state;
      child = best.parent;
    }
    result_.assignment = tree_.Decode(std::move(partial));
  }

  const MiniBucketTree& tree_;
  const std::vector<int>& domains_;
  const SumRoute& route_;
  const SumBeamOptions& options_;
  const Resources& resources_;
  const int words_;
  Slab slab_;
  int64_t count_ = 0;         // of the layer's partial assignments
  uint64_t* keys_ = nullptr;  // their first words, then their second, and so on
  double* bounds_ = nullptr;  // on the sum over all that extends each
  double* scores_ = nullptr;  // the bounds of their children
  uint64_t* next_keys_ = nullptr;
  Edge* edges_ = nullptr;  // into the next layer
  int* slots_ = nullptr;   // a hash table over the next layer
  std::deque<std::vector<Edge>> layers_;
  std::deque<std::optional<Reservation>> trace_memory_;
  SumBeamResult result_;
};

}  // namespace

absl::StatusOr<SumBeamResult> SumByBeam(const MiniBucketTree& tree, const SumBeamOptions& options,
                                        const Resources& resources) {
  const std::optional<SumRoute> route = SumRoute::Make(tree, options.marginals, resources.stop);
  if (!route) return Stopped();
  return Beam(tree, *route, options, resources).Run();
}

}  // namespace bracket
