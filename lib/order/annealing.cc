#include "lib/order/annealing.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "lib/order/bit_rows.h"

namespace bracket::ordering {
namespace {

// Coarser weights, small enough for an int.
constexpr int kBit = 1024;

// Both read a float's bits as its logarithm, which is right to within 0.09.
float RoughExp2(float x) {
  return std::bit_cast<float>(static_cast<int32_t>((std::max(x, -100.F) + 127) * 0x1p23F));
}
float RoughLog2(float x) { return static_cast<float>(std::bit_cast<int32_t>(x)) * 0x1p-23F - 127; }

// About the weight of two buckets together.
float Together(int a, int b) {
  return static_cast<float>(std::max(a, b)) +
         kBit * RoughExp2(static_cast<float>(std::abs(a - b)) * (-0.8F / kBit));
}

// An elimination tree that changes by rotations, in which a vertex and its parent trade places in
// the order. A rotation changes just their two buckets.
template <int kWords>
class RotatingTree {
 public:
  explicit RotatingTree(const Window& window) : nodes_(window.size), root_(window.size - 1) {
    for (const Weight weight : window.weights) {
      weights_.push_back(static_cast<int>(weight / (kOneBit / kBit)));
    }
    for (int vertex = 0; vertex < window.size; ++vertex) {
      Node& node = nodes_[vertex];
      std::copy_n(&window.rows[vertex * window.words], window.words, node.neighbours.begin());
      Unite(node.context, node.neighbours);
      std::fill_n(node.context.begin(), vertex / 64, 0);
      node.context[vertex / 64] &= ~uint64_t{1} << (vertex % 64);
      int parent = window.size;
      ForEachBit(
          kWords, [&](int i) { return node.context[i]; },
          [&](int member) {
            node.message += weights_[member];
            parent = std::min(parent, member);
          });
      if (vertex == root_) break;
      Link(vertex, parent);
      Unite(nodes_[parent].context, node.context);
    }
  }

  // Roughly the base-2 logarithm of the total size.
  double TotalBits() const {
    int heaviest = 0;
    for (int vertex = 0; vertex < nodes_.size(); ++vertex) {
      heaviest = std::max(heaviest, Bucket(vertex));
    }
    float sum = 0;
    for (int vertex = 0; vertex < nodes_.size(); ++vertex) {
      sum += RoughExp2(static_cast<float>(Bucket(vertex) - heaviest) / kBit);
    }
    return static_cast<double>(heaviest) / kBit + std::log2(sum);
  }

  // Carries each vertex up or down until a rotation is refused. Keeping to one direction crosses
  // the long chains of wide trees in far fewer rotations than a random walk does.
  void Stir(double temperature, Random& random, Effort& effort) {
    constexpr int kLongestRun = 40;
    temperature_ = static_cast<float>(temperature * kBit);
    for (int vertex = 0; vertex < nodes_.size(); ++vertex) {
      const bool up = random.Below(2) == 0;
      int run = 0;
      while (run++ < kLongestRun) {
        const int lifted = up ? vertex : RandomChild(vertex, random);
        if (lifted < 0 || lifted == root_ || !TryLift(lifted, random)) break;
      }
      if (!effort.Spend(15 + run * (28 + 3 * kWords))) return;
    }
  }

  std::vector<int> Order() const {
    std::vector<int> order = {root_};
    order.reserve(nodes_.size());
    for (int next = 0; next < order.size(); ++next) {
      for (int child = nodes_[order[next]].child; child >= 0; child = nodes_[child].sibling) {
        order.push_back(child);
      }
    }
    std::reverse(order.begin(), order.end());
    return order;
  }

 private:
  using Set = std::array<uint64_t, kWords>;
  struct Node {
    Set context{};
    Set neighbours{};
    int message = 0;  // the weight of the context
    int parent = -1;
    int child = -1;
    int sibling = -1;
  };

  static void Unite(Set& set, const Set& other) {
    for (int i = 0; i < kWords; ++i) set[i] |= other[i];
  }
  int Bucket(int vertex) const { return nodes_[vertex].message + weights_[vertex]; }

  int RandomChild(int vertex, Random& random) const {
    int child = nodes_[vertex].child;
    while (child >= 0 && nodes_[child].sibling >= 0 && random.Below(2) == 0) {
      child = nodes_[child].sibling;
    }
    return child;
  }

  void Link(int vertex, int parent) {
    nodes_[vertex].parent = parent;
    nodes_[vertex].sibling = std::exchange(nodes_[parent].child, vertex);
  }

  int& LinkTo(int vertex) {
    if (vertex == root_) return root_;
    int* link = &nodes_[nodes_[vertex].parent].child;
    while (*link != vertex) link = &nodes_[*link].sibling;
    return *link;
  }

  // A rotation is judged by the ratio in which it changes its own two buckets, not by the total
  // size: light buckets then stay as tight as heavy ones, which is what lets the heavy ones give
  // way.
  bool TryLift(int low, Random& random) {
    const int high = nodes_[low].parent;
    const Node& higher = nodes_[high];
    Set reach = higher.neighbours;  // of the subtree that `high` would keep
    for (int child = higher.child; child >= 0; child = nodes_[child].sibling) {
      if (child != low) Unite(reach, nodes_[child].context);
    }
    for (int child = nodes_[low].child; child >= 0; child = nodes_[child].sibling) {
      if (HasBit(nodes_[child].context.data(), high)) Unite(reach, nodes_[child].context);
    }
    const int top_bucket = higher.message + weights_[low];
    int message = top_bucket;
    ForEachBit(
        kWords, [&](int i) { return higher.context[i] & ~reach[i]; },
        [&](int member) { message -= weights_[member]; });

    const float rise =
        Together(message + weights_[high], top_bucket) - Together(Bucket(low), Bucket(high));
    const float luck = 24 - RoughLog2(static_cast<float>(1 + random.Below(1 << 24)));
    if (rise > temperature_ * luck) return false;
    Rotate(low, reach, message);
    return true;
  }

  void Rotate(int low, const Set& reach, int message) {
    Node& lower = nodes_[low];
    const int high = lower.parent;
    Node& higher = nodes_[high];
    lower.context = higher.context;
    for (int i = 0; i < kWords; ++i) higher.context[i] &= reach[i];
    SetBit(higher.context.data(), low);
    lower.message = std::exchange(higher.message, message);

    LinkTo(low) = lower.sibling;
    LinkTo(high) = low;
    lower.sibling = higher.sibling;
    lower.parent = higher.parent;
    for (int child = std::exchange(lower.child, -1); child >= 0;) {
      const int next = nodes_[child].sibling;
      Link(child, HasBit(nodes_[child].context.data(), high) ? high : low);
      child = next;
    }
    Link(high, low);
  }

  std::vector<Node> nodes_;
  std::vector<int> weights_;
  int root_;
  float temperature_ = 0;
};

template <int kWords>
std::vector<int> AnnealWith(const Window& window, double steps, Random& random, Effort& effort) {
  // Temperatures are in bits. The tree moves between hot and warm, and the cold end only tidies it.
  constexpr double kHot = 1;
  constexpr double kWarm = 0.2;
  constexpr double kCold = 0.01;
  constexpr double kQuench = 0.9;
  RotatingTree<kWords> tree(window);
  std::vector<int> best(window.size);
  std::iota(best.begin(), best.end(), 0);
  double least = tree.TotalBits();
  const int64_t start = effort.spent();
  for (double done = 0; done < 1 && effort.Spend(3 * window.size);
       done = static_cast<double>(effort.spent() - start) / std::max(steps, 1.0)) {
    tree.Stir(done < kQuench ? kHot * std::pow(kWarm / kHot, done / kQuench) : kCold, random,
              effort);
    if (const double bits = tree.TotalBits(); bits < least) {
      least = bits;
      best = tree.Order();
    }
  }
  return best;
}

}  // namespace

std::vector<int> Anneal(const Window& window, double steps, Random& random, Effort& effort) {
  if (window.words <= 2) return AnnealWith<2>(window, steps, random, effort);
  if (window.words <= 4) return AnnealWith<4>(window, steps, random, effort);
  if (window.words <= 8) return AnnealWith<8>(window, steps, random, effort);
  if (window.words <= 16) return AnnealWith<16>(window, steps, random, effort);
  return AnnealWith<WordsFor(Window::kMaxVertices)>(window, steps, random, effort);
}

}  // namespace bracket::ordering
