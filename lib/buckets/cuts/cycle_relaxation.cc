#include "lib/buckets/cuts/cycle_relaxation.h"

#include <algorithm>
#include <array>
#include <bit>

#include "absl/container/flat_hash_map.h"

namespace bracket {
namespace {

constexpr int kMostArity = 4;
using Entries = std::array<double, 1 << kMostArity>;

// The Walsh-Hadamard transform. It turns a table into the coefficients of the products of its
// spins, and the products' means into the entries' probabilities, each times `size`.
void Transform(Entries& values, int size) {
  for (int bit = 1; bit < size; bit *= 2) {
    for (int i = 0; i < size; ++i) {
      if ((i & bit) != 0) continue;
      const double difference = values[i] - values[i | bit];
      values[i] += values[i | bit];
      values[i | bit] = difference;
    }
  }
}

Entries CoefficientsOf(const Factor& factor) {
  // An impossible entry gets an equality row, after which any finite value will do for it.
  double filler = kInfinity;
  for (const double value : factor.log_values) {
    if (value != kLogZero) filler = std::min(filler, value);
  }
  if (filler == kInfinity) filler = 0;
  const int size = static_cast<int>(factor.log_values.size());
  Entries coefficients = {};
  for (int i = 0; i < size; ++i) coefficients[i] = std::max(factor.log_values[i], filler) / size;
  Transform(coefficients, size);
  return coefficients;
}

}  // namespace

bool CycleRelaxation::Applies(const FactorGraph& graph) {
  return std::all_of(graph.domains.begin(), graph.domains.end(),
                     [](int size) { return size == 2; }) &&
         std::all_of(graph.factors.begin(), graph.factors.end(), [](const Factor& factor) {
           return !factor.scope.empty() && factor.scope.size() <= kMostArity;
         });
}

CycleRelaxation::CycleRelaxation(const FactorGraph& graph, uint64_t seed)
    : variables_(graph.variable_count()) {
  for (int variable = 0; variable < variables_; ++variable)
    edges_.push_back({variable, variables_, variable});
  absl::flat_hash_map<std::array<int, kMostArity>, int> products;
  std::vector<double> gains(variables_);
  long double constant = graph.log_constant;
  std::vector<std::vector<Term>> zeros;
  for (const Factor& factor : graph.factors) {
    const Block block{static_cast<int>(factor.scope.size()), block_products_.size()};
    const Entries coefficients = CoefficientsOf(factor);
    constant += coefficients[0];
    for (int subset = 1; subset < 1 << block.arity; ++subset) {
      std::array<int, kMostArity> members = {-1, -1, -1, -1};
      int count = 0;
      for (int i = 0; i < block.arity; ++i) {
        if ((subset >> (block.arity - 1 - i) & 1) != 0) members[count++] = factor.scope[i];
      }
      const int fresh = static_cast<int>(gains.size());
      const int product =
          count == 1 ? members[0] : products.try_emplace(members, fresh).first->second;
      if (product == fresh) gains.push_back(0);
      if (product == fresh && count == 2) edges_.push_back({members[0], members[1], product});
      gains[product] += coefficients[subset];
      block_products_.push_back(product);
    }
    if (block.arity > 1) blocks_.push_back(block);
    for (int entry = 0; entry < 1 << block.arity; ++entry) {
      if (factor.log_values[entry] == kLogZero) zeros.push_back(EntryRow(block, entry));
    }
  }
  finder_.emplace(variables_ + 1, edges_);
  program_.emplace(std::move(gains), static_cast<double>(constant), seed);
  for (const std::vector<Term>& row : zeros) program_->AddRow(row, 1, /*equality=*/true);
}

std::vector<Term> CycleRelaxation::EntryRow(const Block& block, int entry) const {
  std::vector<Term> terms;
  for (int subset = 1; subset < 1 << block.arity; ++subset) {
    const bool even = std::popcount(static_cast<unsigned>(subset & entry)) % 2 == 0;
    terms.push_back(2 * block_products_[block.first + subset - 1] + even);
  }
  std::sort(terms.begin(), terms.end());
  return terms;
}

void CycleRelaxation::AddViolatedEntries() {
  for (const Block& block : blocks_) {
    const int size = 1 << block.arity;
    Entries mass = {1};
    for (int subset = 1; subset < size; ++subset) {
      mass[subset] = program_->means()[block_products_[block.first + subset - 1]];
    }
    Transform(mass, size);
    for (int entry = 0; entry < size; ++entry) {
      if (mass[entry] < -1e-4) program_->AddRow(EntryRow(block, entry), 1);
    }
  }
}

bool CycleRelaxation::Advance(const Stop& stop) {
  constexpr int kMostReach = 256;
  for (; next_start_ < variables_; ++next_start_) {
    if (next_start_ % 16 == 15 && stop.Reached()) return false;
    const std::vector<Term> cycle = finder_->Find(next_start_, program_->means(), reach_);
    const int length = static_cast<int>(cycle.size());
    if (length > 2) cycles_found_ += program_->AddRow(cycle, length - 2);
    if (next_start_ + 1 == variables_) AddViolatedEntries();
  }
  if (!program_->Optimise(stop)) return false;
  // Longer cycles are sought once the short ones run out.
  if (cycles_found_ <= variables_ / 20) reach_ = std::min(reach_ + reach_ / 2, kMostReach);
  next_start_ = cycles_found_ = 0;
  return true;
}

std::vector<Factor> CycleRelaxation::Implied(double floor) const {
  std::vector<Factor> implied;
  for (const CycleFinder::Edge& edge : edges_) {
    const int sign = program_->ForcedSign(edge.index, floor);
    if (sign == 0) continue;
    const double even = sign > 0 ? 0 : kLogZero;
    const double odd = sign > 0 ? kLogZero : 0;
    if (edge.second == variables_) {
      implied.push_back({{edge.first}, {even, odd}});
    } else {
      implied.push_back({{edge.first, edge.second}, {even, odd, odd, even}});
    }
  }
  return implied;
}

}  // namespace bracket
