#include "lib/buckets/cycles/cycle_relaxation.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "lib/runtime/knob.h"

namespace bracket {
namespace {

constexpr int kMostArity = 4;
constexpr int kTermsPerProduct = 40;  // the most that rows may hold, on average

// The sign of a product of spins at a table entry; both are sets of bits.
bool Negative(unsigned subset, unsigned entry) { return std::popcount(subset & entry) % 2 == 1; }

double SignOf(CycleFinder::Term term) { return 1 - 2 * (term & 1); }

size_t HashOf(std::span<const CycleFinder::Term> terms) {
  size_t hash = 0;
  for (const int term : terms) hash = (hash ^ (hash >> 32) ^ (term + 1)) * 0x9e3779b97f4a7c15;
  return hash;
}

}  // namespace

bool CycleRelaxation::Applies(const FactorGraph& graph) {
  return std::all_of(graph.domains.begin(), graph.domains.end(),
                     [](int size) { return size == 2; }) &&
         std::all_of(graph.factors.begin(), graph.factors.end(),
                     [](const Factor& factor) { return factor.scope.size() <= kMostArity; });
}

double CycleRelaxation::Bytes(const FactorGraph& graph) {
  return (100 + 8.0 * kTermsPerProduct) * static_cast<double>(graph.Entries()) / 2;
}

CycleRelaxation::CycleRelaxation(const FactorGraph& graph, uint64_t seed)
    : pairs_(graph.domains.size(), {-1, -1}),
      gains_(graph.domains.size()),
      variables_(graph.variable_count()),
      random_(seed) {
  std::vector<CycleFinder::Edge> edges;
  edges.reserve(graph.factors.size() + variables_);
  for (int variable = 0; variable < variables_; ++variable)
    edges.push_back({variable, variables_, variable});
  absl::flat_hash_map<std::array<int, kMostArity>, int> products;
  long double constant = graph.log_constant;
  std::vector<Term> terms;
  for (const Factor& factor : graph.factors) {
    const Block block{static_cast<int>(factor.scope.size()), block_products_.size()};
    const int size = 1 << block.arity;
    // An impossible entry gets an equality row, after which any finite value will do for it.
    double filler = kInfinity;
    for (const double value : factor.log_values)
      filler = value == kLogZero ? filler : std::min(filler, value);
    if (filler == kInfinity) filler = 0;
    for (int subset = 0; subset < size; ++subset) {
      double gain = 0;
      for (int entry = 0; entry < size; ++entry) {
        gain +=
            (Negative(subset, entry) ? -1 : 1) * std::max(factor.log_values[entry], filler) / size;
      }
      std::array<int, kMostArity> members = {-1, -1, -1, -1};
      int count = 0;
      for (int i = 0; i < block.arity; ++i) {
        if ((subset >> (block.arity - 1 - i) & 1) != 0) members[count++] = factor.scope[i];
      }
      if (count == 0) {
        constant += gain;
        continue;
      }
      const int fresh = static_cast<int>(gains_.size());
      const int product =
          count == 1 ? members[0] : products.try_emplace(members, fresh).first->second;
      if (product == fresh) {
        gains_.push_back(0);
        pairs_.emplace_back(members[0], count == 2 ? members[1] : -1);
        if (count == 2) edges.push_back({members[0], members[1], product});
      }
      gains_[product] += gain;
      block_products_.push_back(product);
    }
    if (block.arity > 1) blocks_.push_back(block);
    for (int entry = 0; entry < size && block.arity > 0; ++entry) {
      if (factor.log_values[entry] != kLogZero) continue;
      EntryRow(block, entry, terms);
      AddRow(terms, 1, true);
    }
  }
  constant_ = static_cast<double>(constant);
  finder_.emplace(variables_ + 1, edges);

  double total = 0;
  for (const double gain : gains_) total += std::abs(gain);
  step_ = total > 0 ? Knob("step", 1) * static_cast<double>(gains_.size()) / total : 1;
  means_.resize(gains_.size());
  targets_.resize(gains_.size());
  for (size_t i = 0; i < gains_.size(); ++i)
    means_[i] = std::clamp(4 * step_ * gains_[i], -1.0, 1.0);
  UpdateBound();
}

void CycleRelaxation::EntryRow(const Block& block, int entry, std::vector<Term>& terms) const {
  terms.clear();
  for (int subset = 1; subset < 1 << block.arity; ++subset) {
    terms.push_back(2 * block_products_[block.first + subset - 1] + !Negative(subset, entry));
  }
  std::sort(terms.begin(), terms.end());
}

void CycleRelaxation::AddRow(std::span<const Term> terms, float limit, bool equality) {
  if (!equality && terms_.size() > kTermsPerProduct * gains_.size()) return;
  if (!row_hashes_.insert(HashOf(terms)).second) return;
  rows_.push_back(
      {static_cast<uint32_t>(terms_.size()), static_cast<uint32_t>(terms.size()), limit, equality});
  terms_.insert(terms_.end(), terms.begin(), terms.end());
}

void CycleRelaxation::AddViolatedEntries() {
  std::vector<Term> terms;
  for (const Block& block : blocks_) {
    const int size = 1 << block.arity;
    // The Walsh-Hadamard transform turns the means into the entries' probabilities, times `size`.
    std::array<double, 1 << kMostArity> mass = {1};
    for (int subset = 1; subset < size; ++subset)
      mass[subset] = means_[block_products_[block.first + subset - 1]];
    for (int bit = 1; bit < size; bit *= 2) {
      for (int i = 0; i < size; ++i) {
        if ((i & bit) == 0)
          mass[i | bit] = std::exchange(mass[i], mass[i] + mass[i | bit]) - mass[i | bit];
      }
    }
    for (int entry = 0; entry < size; ++entry) {
      if (mass[entry] > -1e-4) continue;
      EntryRow(block, entry, terms);
      AddRow(terms, 1, false);
    }
  }
}

void CycleRelaxation::DropIdleRows() {
  const int kMostIdleRounds = Knob("idle", 3);
  std::vector<Row> rows;
  std::vector<Term> terms;
  terms.reserve(terms_.size());
  random_.Shuffle(rows_);
  for (Row row : rows_) {
    const std::span<const Term> own(&terms_[row.first], row.length);
    row.idle = row.equality || row.multiplier > 0 ? 0 : row.idle + 1;
    if (row.idle > kMostIdleRounds) {
      row_hashes_.erase(HashOf(own));
      continue;
    }
    row.first = terms.size();
    terms.insert(terms.end(), own.begin(), own.end());
    rows.push_back(row);
  }
  rows_ = std::move(rows);
  terms_ = std::move(terms);
}

void CycleRelaxation::SweepRows() {
  double* const targets = targets_.data();
  const double over = Knob("over", 1);
  for (Row& row : rows_) {
    const std::span<const Term> terms(&terms_[row.first], row.length);
    double excess = -row.limit;
    for (const Term term : terms) {
      excess += SignOf(term) * std::min(1.0, std::max(-1.0, targets[term >> 1]));
    }
    double change = over * excess / row.length;
    if (!row.equality) change = std::max(change, -row.multiplier);
    if (change == 0) continue;
    row.multiplier += change;
    for (const Term term : terms) targets[term >> 1] -= SignOf(term) * change;
  }
}

// Multipliers are stored times step_.
void CycleRelaxation::UpdateBound() {
  std::vector<double> reduced = gains_;
  long double bound = constant_;
  for (const Row& row : rows_) {
    const double multiplier = row.multiplier / step_;
    bound += multiplier * row.limit;
    for (const Term term : std::span(&terms_[row.first], row.length)) {
      reduced[term >> 1] -= SignOf(term) * multiplier;
    }
  }
  for (size_t i = 0; i < reduced.size(); ++i) {
    bound += std::abs(reduced[i]);
    targets_[i] = means_[i] + step_ * reduced[i];
  }
  if (!(bound < best_bound_)) return;
  best_bound_ = static_cast<double>(bound);
  best_reduced_ = std::move(reduced);
}

bool CycleRelaxation::Advance(const Stop& stop) {
  const int kSweepsPerStep = Knob("inner", 2);
  for (; next_start_ < variables_; ++next_start_) {
    if (next_start_ % 16 == 0 && stop.Reached()) return false;
    const std::vector<Term> cycle = finder_->Find(next_start_, means_, reach_);
    const size_t before = rows_.size();
    if (cycle.size() > 2) AddRow(cycle, static_cast<float>(cycle.size() - 2), false);
    cycles_found_ += rows_.size() > before;
  }
  if (sweeps_done_ == 0) {
    AddViolatedEntries();
    DropIdleRows();
  }
  for (const int sweeps = std::min(10 + 2 * rounds_, (int)Knob("sweeps", 60));
       sweeps_done_ < sweeps;) {
    SweepRows();
    if (++sweeps_done_ % kSweepsPerStep == 0) {
      for (size_t i = 0; i < means_.size(); ++i) {
        const double mean = std::min(1.0, std::max(-1.0, targets_[i]));
        targets_[i] += mean - std::exchange(means_[i], mean);
      }
    }
    if (sweeps_done_ < sweeps && stop.Reached()) return false;
  }
  UpdateBound();
  if (Knob("lp", 0))
    printf("round %d rows %zu terms %zu found %d reach %d bound %.4f\n", rounds_, rows_.size(),
           terms_.size(), cycles_found_, reach_, best_bound_);
  if (cycles_found_ < variables_ / Knob("few", 20) + 1)
    reach_ = std::min(reach_ + reach_ / 2, (int)Knob("reach", 256));
  next_start_ = cycles_found_ = sweeps_done_ = 0;
  ++rounds_;
  return true;
}

std::vector<Factor> CycleRelaxation::Implied(double floor) const {
  std::vector<Factor> implied;
  for (int product = 0; product < gains_.size(); ++product) {
    const double gain = best_reduced_[product];
    if (best_bound_ - 2 * std::abs(gain) >= floor) continue;
    const double even = gain > 0 ? 0 : kLogZero;
    const double odd = gain > 0 ? kLogZero : 0;
    const auto [first, second] = pairs_[product];
    if (product < variables_) implied.push_back({{product}, {even, odd}});
    if (second >= 0) implied.push_back({{first, second}, {even, odd, odd, even}});
  }
  return implied;
}

}  // namespace bracket
