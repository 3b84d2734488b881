#include "lib/buckets/sum/anneal.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/buckets/sum/anneal.cc"
#include "hwy/foreach_target.h"
// The per-target header comes after foreach_target.h.
#include "hwy/highway.h"

#ifndef BRACKET_ANNEAL_STATE
#define BRACKET_ANNEAL_STATE
namespace bracket {

// A tree whose scopes are bit sets. Variables share a word only if they have as many states.
struct AnnealState {
  static constexpr int kUnitsPerBit = 256;  // of the logs of table sizes
  struct Node {
    std::array<int, 2> inputs{-1, -1};
    double joint = 0;
    double size = 0;
  };

  double Entries(int units) const {
    const uint64_t exponent = 1023 + std::min(units / kUnitsPerBit, 500);
    return fractions[units % kUnitsPerBit] * std::bit_cast<double>(exponent << 52);
  }

  int leaves = 0;
  std::vector<Node> nodes;
  std::vector<int> weights;  // of each word's variables
  std::vector<uint64_t> bits;
  std::array<double, kUnitsPerBit> fractions;
  std::array<double, 256> tolerances;  // a move may raise its cost by a random one of these factors
  double seconds = 0;
};

}  // namespace bracket
#endif

// Compiled for each target for the sake of the instruction that counts bits.
HWY_BEFORE_NAMESPACE();
namespace bracket::HWY_NAMESPACE {

// Offers each product (a b) c the rotation to (a c) b.
void RotateAll(AnnealState& state, Random& random) {
  const size_t words = state.weights.size();
  const int* const weights = state.weights.data();
  uint64_t* const bits = state.bits.data();
  double seconds = 0;
  for (size_t index = state.nodes.size(); index-- > state.leaves;) {
    AnnealState::Node& outer = state.nodes[index];
    const uint64_t draw = random.Next();
    int side = static_cast<int>(draw & 1);
    if (outer.inputs[side] < state.leaves) side ^= 1;
    if (outer.inputs[side] < state.leaves) continue;
    AnnealState::Node& inner = state.nodes[outer.inputs[side]];
    int& b = inner.inputs[draw >> 1 & 1];
    int& c = outer.inputs[side ^ 1];
    const uint64_t* in_a = bits + inner.inputs[~draw >> 1 & 1] * words;
    const uint64_t* in_b = bits + b * words;
    const uint64_t* in_c = bits + c * words;
    const uint64_t* in_outer = bits + index * words;
    int inner_joint = 0, inner_size = 0, outer_joint = 0;
    for (size_t w = 0; w < words; ++w) {
      const uint64_t joint = in_a[w] | in_c[w];
      const uint64_t kept = joint & (in_b[w] | in_outer[w]);
      inner_joint += weights[w] * __builtin_popcountll(joint);
      inner_size += weights[w] * __builtin_popcountll(kept);
      outer_joint += weights[w] * __builtin_popcountll(kept | in_b[w]);
    }
    const double size = state.Entries(inner_size);
    const double before = ProductSeconds(inner.joint + outer.joint, inner.size);
    const double after =
        ProductSeconds(state.Entries(inner_joint) + state.Entries(outer_joint), size);
    if (after > before * state.tolerances[draw >> 56]) continue;
    uint64_t* in_inner = bits + outer.inputs[side] * words;
    for (size_t w = 0; w < words; ++w) in_inner[w] = (in_a[w] | in_c[w]) & (in_b[w] | in_outer[w]);
    std::swap(b, c);
    inner.joint = state.Entries(inner_joint);
    inner.size = size;
    outer.joint = state.Entries(outer_joint);
  }
  for (size_t index = state.leaves; index < state.nodes.size(); ++index) {
    seconds += ProductSeconds(state.nodes[index].joint, state.nodes[index].size);
  }
  state.seconds = seconds;
}

}  // namespace bracket::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "lib/kernel/eliminate.h"

namespace bracket {

HWY_EXPORT(RotateAll);

namespace {

constexpr size_t kMostWords = 64;
constexpr size_t kMostFactors = 1 << 15;

// Gives each variable a bit, and each word its weight.
std::vector<int> AssignBits(std::span<const int> domains, std::vector<int>& weights) {
  std::vector<int> places;
  std::map<int, int> next_by_weight;
  for (const int states : domains) {
    const int weight = static_cast<int>(std::lround(std::log2(states) * AnnealState::kUnitsPerBit));
    int& next = next_by_weight[weight];
    if (next % 64 == 0) {
      next = static_cast<int>(64 * weights.size());
      weights.push_back(weight);
    }
    places.push_back(next++);
  }
  return places;
}

// Rotations leave products before their inputs, so number them afresh.
ProductTree TreeOf(const std::vector<AnnealState::Node>& nodes, int leaves) {
  std::vector<int> top_down = {static_cast<int>(nodes.size()) - 1};
  for (size_t i = 0; i < top_down.size(); ++i) {
    for (const int input : nodes[top_down[i]].inputs) {
      if (input >= leaves) top_down.push_back(input);
    }
  }
  ProductTree tree;
  std::vector<int> numbers(nodes.size());
  for (int leaf = 0; leaf < leaves; ++leaf) numbers[leaf] = leaf;
  for (auto node = top_down.rbegin(); node != top_down.rend(); ++node) {
    numbers[*node] = leaves + static_cast<int>(tree.products.size());
    tree.products.push_back({numbers[nodes[*node].inputs[0]], numbers[nodes[*node].inputs[1]]});
  }
  return tree;
}

}  // namespace

bool CanAnneal(const FactorGraph& graph) {
  if (graph.factors.size() > kMostFactors) return false;
  std::vector<int> weights;
  AssignBits(graph.domains, weights);
  return weights.size() <= kMostWords;
}

ProductTree Anneal(const FactorGraph& graph, const ProductTree& tree, double heat, double steps,
                   Random& random, const Stop& stop) {
  constexpr int kStages = 48;
  constexpr double kLastHeat = 0.03;
  if (!CanAnneal(graph)) return tree;
  AnnealState state;
  const std::vector<int> places = AssignBits(graph.domains, state.weights);
  const size_t words = state.weights.size();

  const std::vector<Scope> scopes = ScopesOfNodes(graph, tree, stop);
  if (scopes.empty()) return tree;

  state.leaves = static_cast<int>(graph.factors.size());
  state.nodes.resize(scopes.size());
  state.bits.resize(scopes.size() * words);
  for (size_t i = 0; i < state.fractions.size(); ++i) {
    state.fractions[i] = std::exp2(static_cast<double>(i) / AnnealState::kUnitsPerBit);
  }
  double least = 0;
  for (size_t node = 0; node < scopes.size(); ++node) {
    for (const int variable : scopes[node]) {
      state.bits[node * words + places[variable] / 64] |= uint64_t{1} << places[variable] % 64;
    }
    if (node < state.leaves) continue;
    const std::array<int, 2>& inputs = tree.products[node - state.leaves];
    state.nodes[node] = {inputs,
                         TableSize(UnionOf(scopes[inputs[0]], scopes[inputs[1]]), graph.domains),
                         TableSize(scopes[node], graph.domains)};
    least += ProductSeconds(state.nodes[node].joint, state.nodes[node].size);
  }

  std::vector<AnnealState::Node> best = state.nodes;
  const double steps_per_sweep = static_cast<double>(tree.products.size() * (24 + 2 * words));
  const double sweeps = std::max(1.0, steps / steps_per_sweep);
  const int stages = static_cast<int>(std::min<double>(kStages, sweeps));
  for (int stage = 0; stage < stages; ++stage) {
    // The inverse of the temperature rises evenly.
    const double temperature =
        1 / std::lerp(1 / heat, 1 / kLastHeat, std::pow((stage + 0.5) / stages, 2));
    for (size_t i = 0; i < state.tolerances.size(); ++i) {
      state.tolerances[i] = std::pow((static_cast<double>(i) + 0.5) / 256, -temperature);
    }
    for (int64_t sweep = 0; sweep < static_cast<int64_t>(sweeps / stages) && !stop.Reached();
         ++sweep) {
      HWY_DYNAMIC_DISPATCH(RotateAll)(state, random);
      if (!(state.seconds < least)) continue;
      least = state.seconds;
      best = state.nodes;
    }
  }
  ProductTree annealed = TreeOf(best, state.leaves);
  annealed.sliced = tree.sliced;
  return annealed;
}

}  // namespace bracket
#endif
