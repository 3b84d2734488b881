#include "lib/order/refinement.h"

#include <algorithm>

#include "lib/order/annealing.h"
#include "lib/order/bit_rows.h"
#include "lib/order/elimination_tree.h"

namespace bracket::ordering {
namespace {

// A connected part of the tree.
struct Piece {
  std::vector<int> members;  // in order
  std::vector<int> below;    // pieces
  std::vector<int> context;
  bool heavy = false;
};

class Refiner {
 public:
  Refiner(const Graph& graph, std::span<const int> order, Random& random, Effort& effort)
      : graph_(graph),
        order_(order),
        random_(random),
        effort_(effort),
        numbers_(graph.size(), -1) {}

  std::vector<int> Run(double steps) {
    if (!Cut()) return {order_.begin(), order_.end()};
    std::vector<int> refined;
    refined.reserve(order_.size());
    for (int index = static_cast<int>(pieces_.size()) - 1; index >= 0 && !effort_.stopped();
         --index) {
      Piece& piece = pieces_[index];
      FindContext(piece);
      if (piece.heavy && !effort_.stopped()) {
        const double share = steps * static_cast<double>(piece.members.size()) / heavy_count_;
        for (const int member : Anneal(WindowOf(piece), share, random_, effort_)) {
          refined.push_back(piece.members[member]);
        }
      } else {
        refined.insert(refined.end(), piece.members.begin(), piece.members.end());
      }
      for (const int vertex : piece.members) numbers_[vertex] = kBelow;
      for (const int vertex : piece.context) numbers_[vertex] = -1;
    }
    return refined;
  }

 private:
  static constexpr int kBelow = -2;
  static constexpr double kHeavyBits = 8;

  // Lists the pieces, each before those below it. Fails where contexts would fill the windows.
  bool Cut() {
    const EliminationTree tree = BuildEliminationTree(graph_, order_, effort_);
    int limit = Window::kMaxVertices - tree.width;
    if (tree.width > Window::kMaxVertices / 2) return false;
    // Small windows are quicker, and cuts that move let every part of the tree change in time.
    if (graph_.size() > limit) limit = std::min(limit, 500 + random_.Below(450));
    std::vector<int> sizes(graph_.size(), 1);  // of the piece so far; 0 once part of its parent's
    Weight heaviest = 0;
    for (const int vertex : order_) {
      const int parent = tree.parent[vertex];
      if (parent >= 0 && sizes[parent] + sizes[vertex] <= limit) {
        sizes[parent] += std::exchange(sizes[vertex], 0);
      }
      heaviest = std::max(heaviest, tree.message[vertex] + graph_.weight(vertex));
      if (!effort_.Spend(5)) return false;
    }

    std::vector<int> piece_of(graph_.size());
    for (auto vertex = order_.rbegin(); vertex != order_.rend() && effort_.Spend(20); ++vertex) {
      const int parent = tree.parent[*vertex];
      const bool is_top = sizes[*vertex] > 0;
      piece_of[*vertex] = is_top ? static_cast<int>(pieces_.size()) : piece_of[parent];
      if (is_top) pieces_.emplace_back();
      if (is_top && parent >= 0) pieces_[piece_of[parent]].below.push_back(piece_of[*vertex]);
      Piece& piece = pieces_[piece_of[*vertex]];
      piece.members.push_back(*vertex);
      piece.heavy |= Bits(heaviest - tree.message[*vertex] - graph_.weight(*vertex)) < kHeavyBits;
    }
    if (effort_.stopped()) return false;
    for (Piece& piece : pieces_) {
      std::reverse(piece.members.begin(), piece.members.end());
      piece.heavy &= piece.members.size() > 1;
      if (piece.heavy) heavy_count_ += static_cast<int>(piece.members.size());
    }
    return true;
  }

  // Also numbers the piece's members and then its context.
  void FindContext(Piece& piece) {
    int count = 0;
    for (const int vertex : piece.members) numbers_[vertex] = count++;
    const auto include = [&](std::span<const int> vertices) {
      for (const int vertex : vertices) {
        if (numbers_[vertex] != -1) continue;
        numbers_[vertex] = count++;
        piece.context.push_back(vertex);
      }
      return effort_.Spend(20 + 3 * std::ssize(vertices));
    };
    for (const int vertex : piece.members) {
      if (!include(graph_.neighbours(vertex))) return;
    }
    for (const int below : piece.below) {
      if (!include(pieces_[below].context)) return;
    }
  }

  Window WindowOf(const Piece& piece) {
    Window window{.size = static_cast<int>(piece.members.size())};
    for (const int vertex : piece.members) window.weights.push_back(graph_.weight(vertex));
    for (const int vertex : piece.context) window.weights.push_back(graph_.weight(vertex));
    window.words = WordsFor(static_cast<int>(window.weights.size()));
    window.rows.resize(static_cast<size_t>(window.size) * window.words);
    const auto join = [&](int vertex, std::span<const int> others) {
      if (numbers_[vertex] >= window.size) return;
      uint64_t* row = &window.rows[numbers_[vertex] * window.words];
      for (const int other : others) {
        if (numbers_[other] >= 0) SetBit(row, numbers_[other]);
      }
      effort_.Spend(10 + 2 * std::ssize(others));
    };
    for (const int vertex : piece.members) join(vertex, graph_.neighbours(vertex));
    for (const int below : piece.below) {
      for (const int vertex : pieces_[below].context) join(vertex, pieces_[below].context);
    }
    return window;
  }

  const Graph& graph_;
  std::span<const int> order_;
  Random& random_;
  Effort& effort_;
  std::vector<Piece> pieces_;
  int heavy_count_ = 0;
  std::vector<int> numbers_;  // in the piece at hand; -1 above it
};

}  // namespace

std::vector<int> Refine(const Graph& graph, std::span<const int> order, double steps,
                        Random& random, Effort& effort) {
  return Refiner(graph, order, random, effort).Run(steps);
}

}  // namespace bracket::ordering
