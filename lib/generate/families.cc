#include "lib/generate/families.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

namespace bracket {
namespace {

// In (0, 1], so that its log is finite.
double Positive(Random& random) { return 1 - random.Uniform(); }

// Box and Muller's transform.
double Gaussian(Random& random) {
  const double radius = std::sqrt(-2 * std::log(Positive(random)));
  return radius * std::cos(2 * std::numbers::pi * random.Uniform());
}

// Gives the parents of each variable in turn. They all have lower indices.
class ParentDrawer {
 public:
  ParentDrawer(const FamilySettings& settings, Random& random)
      : settings_(settings), random_(random) {
    if (settings.edges)
      edges_ = DrawSubset(*settings.edges, PairsAmong(settings.variables), random);
  }

  Scope Next(int child) {
    Scope parents;
    if (settings_.family == Family::kGrid) {
      if (child >= settings_.columns) parents.push_back(child - settings_.columns);
      if (child % settings_.columns > 0) parents.push_back(child - 1);
    } else if (settings_.edges) {
      for (; used_ < edges_.size() && edges_[used_] < PairsAmong(child + 1); ++used_) {
        parents.push_back(static_cast<int>(edges_[used_] - PairsAmong(child)));
      }
    } else {
      int candidates = child;
      if (settings_.family == Family::kCoding) {
        candidates = child < settings_.bits ? 0 : settings_.bits;
      }
      const auto drawn = DrawSubset(std::min(settings_.parents, candidates), candidates, random_);
      parents.assign(drawn.begin(), drawn.end());
    }
    return parents;
  }

 private:
  static int64_t PairsAmong(int64_t variables) { return variables * (variables - 1) / 2; }

  const FamilySettings& settings_;
  Random& random_;
  std::vector<int64_t> edges_;  // PairsAmong(child) + parent, ascending
  size_t used_ = 0;
};

// A Bayesian network whose tables have their sizes but not their values.
absl::StatusOr<FactorGraph> DrawStructure(const FamilySettings& settings, Random& random) {
  FactorGraph graph{.domains = std::vector<int>(settings.variables, settings.states)};
  ParentDrawer parents(settings, random);
  double entries = 0;
  for (int child = 0; child < settings.variables; ++child) {
    Scope scope = parents.Next(child);
    scope.push_back(child);
    entries += TableSize(scope, graph.domains);
    if (entries > kMaxGeneratedEntries) {
      const char* field = settings.edges ? "edges" : "parents";
      return absl::InvalidArgumentError(absl::StrCat(
          settings.family == Family::kGrid ? "states" : field, ": the tables would have more than ",
          kMaxGeneratedEntries, " entries in all"));
    }
    graph.factors.push_back({std::move(scope)});
  }
  for (Factor& factor : graph.factors) {
    factor.log_values.resize(static_cast<size_t>(TableSize(factor.scope, graph.domains)));
  }
  return graph;
}

void FillUniform(Factor& factor, int states, Random& random) {
  for (auto row = factor.log_values.begin(); row != factor.log_values.end(); row += states) {
    std::generate_n(row, states, [&] { return Positive(random); });
    const double sum = std::accumulate(row, row + states, 0.0);
    std::transform(row, row + states, row, [sum](double weight) { return std::log(weight / sum); });
  }
}

// State 1 is "on". A root has a uniform random prior.
void FillNoisyOr(Factor& factor, const FamilySettings& settings, Random& random) {
  if (factor.scope.size() == 1) return FillUniform(factor, 2, random);
  std::vector<double>& table = factor.log_values;
  table[0] = std::log1p(-settings.leak);
  // Each parent doubles the rows: the new ones are the old ones with that parent active.
  for (size_t filled = 2; filled < table.size(); filled *= 2) {
    const double log_failure = std::log(settings.noise ? *settings.noise : Positive(random));
    for (size_t off = 0; off < filled; off += 2) table[filled + off] = table[off] + log_failure;
  }
  for (size_t off = 0; off < table.size(); off += 2) {
    table[off + 1] = std::log(-std::expm1(table[off]));
  }
}

// Sends the factor's own bit, and fills in its table times the density of what was received.
int SendBit(Factor& factor, const Assignment& sent_before, double sigma, Random& random) {
  const bool is_parity = factor.scope.size() > 1;
  int bit = is_parity ? 0 : random.Below(2);
  for (size_t i = 0; i + 1 < factor.scope.size(); ++i) bit ^= sent_before[factor.scope[i]];
  const double received = bit + sigma * Gaussian(random);
  const double log_scale = -std::log(sigma * std::sqrt(2 * std::numbers::pi) * (is_parity ? 1 : 2));
  for (size_t index = 0; index < factor.log_values.size(); ++index) {
    const double distance = (received - static_cast<double>(index % 2)) / sigma;
    const bool breaks_parity = is_parity && std::popcount(index) % 2 == 1;
    factor.log_values[index] = breaks_parity ? kLogZero : log_scale - distance * distance / 2;
  }
  return bit;
}

FactorGraph DrawIsingGrid(const FamilySettings& settings, Random& random) {
  FactorGraph graph{.domains = std::vector<int>(settings.variables, 2)};
  graph.factors.reserve(3 * graph.domains.size());
  const auto draw = [&](double range) { return range * (2 * random.Uniform() - 1); };
  for (int cell = 0; cell < settings.variables; ++cell) {
    const double field = draw(settings.field);
    graph.factors.push_back({{cell}, {-field, field}});
  }
  const auto couple_to_next = [&](int cell, int position, int length, int stride) {
    // A line of one or two cells has no ends left to join.
    if (position + 1 == length && !(settings.wrap && length > 2)) return;
    const int next = cell + ((position + 1) % length - position) * stride;
    const double coupling = draw(settings.coupling);
    graph.factors.push_back({{cell, next}, {coupling, -coupling, -coupling, coupling}});
  };
  for (int cell = 0; cell < settings.variables; ++cell) {
    couple_to_next(cell, cell % settings.columns, settings.columns, 1);
    couple_to_next(cell, cell / settings.columns, settings.rows, settings.columns);
  }
  return graph;
}

}  // namespace

absl::StatusOr<DrawnModel> DrawModel(const FamilySettings& settings, Random& random) {
  if (settings.family == Family::kIsing) return DrawnModel{DrawIsingGrid(settings, random)};
  absl::StatusOr<FactorGraph> structure = DrawStructure(settings, random);
  if (!structure.ok()) return structure.status();
  DrawnModel model{*std::move(structure)};
  for (Factor& factor : model.graph.factors) {
    if (settings.family == Family::kCoding) {
      model.codeword.push_back(SendBit(factor, model.codeword, settings.sigma, random));
    } else if (settings.family == Family::kNoisyOr) {
      FillNoisyOr(factor, settings, random);
    } else {
      FillUniform(factor, settings.states, random);
    }
  }
  return model;
}

// Floyd's algorithm, whose time does not depend on `limit`.
std::vector<int64_t> DrawSubset(int64_t count, int64_t limit, Random& random) {
  absl::flat_hash_set<int64_t> chosen;
  chosen.reserve(count);
  for (int64_t top = limit - count; top < limit; ++top) {
    if (!chosen.insert(static_cast<int64_t>(random.Next() % (top + 1))).second) chosen.insert(top);
  }
  std::vector<int64_t> subset(chosen.begin(), chosen.end());
  std::sort(subset.begin(), subset.end());
  return subset;
}

}  // namespace bracket
