#include "tests/lib/support/random_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "lib/runtime/random.h"

namespace bracket::test {
namespace {

enum class Kind {
  kPositive,
  kSparseZeros,
  kDenseZeros,
  kTies,
  kFunctional,
  kBayesian,
  kSpinGlass,
  kExtreme,
  kCount
};

class ModelMaker {
 public:
  explicit ModelMaker(uint64_t seed)
      : kind_(static_cast<Kind>(seed % static_cast<int>(Kind::kCount))), random_(seed) {}

  FactorGraph Make() && {
    const bool noisy_or = kind_ == Kind::kBayesian && OneIn(2);
    AddVariables(noisy_or || kind_ == Kind::kSpinGlass || OneIn(4));
    std::vector<int> variables(graph_.variable_count());
    std::iota(variables.begin(), variables.end(), 0);
    random_.Shuffle(variables);

    if (kind_ == Kind::kBayesian) {
      noisy_or ? AddNoisyOrChains(variables) : AddBayesianNetwork(variables);
    } else {
      if (OneIn(5)) variables.pop_back();
      const int split = OneIn(5) ? random_.Below(static_cast<int>(variables.size()) + 1) : 0;
      AddComponent({variables.begin(), variables.begin() + split});
      AddComponent({variables.begin() + split, variables.end()});
      if (OneIn(4)) graph_.log_constant = Between(-5, 5);
    }
    random_.Shuffle(graph_.factors);
    return std::move(graph_);
  }

 private:
  bool OneIn(int count) { return random_.Below(count) == 0; }
  double Between(double low, double high) { return low + (high - low) * random_.Uniform(); }

  void AddVariables(bool binary) {
    constexpr int kMaxAssignments = 20000;
    constexpr int kDomains[] = {1, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 5};
    const int count = OneIn(12) ? 1 + random_.Below(4) : 7 + random_.Below(8);
    int assignments = 1;
    while (graph_.variable_count() < count) {
      const int domain = binary ? 2 : kDomains[random_.Below(std::size(kDomains))];
      if ((assignments *= domain) > kMaxAssignments) break;
      graph_.domains.push_back(domain);
    }
  }

  Scope Pick(std::vector<int> variables, int count) {
    random_.Shuffle(variables);
    variables.resize(std::min<size_t>(count, variables.size()));
    return variables;
  }

  std::vector<double>& AddTable(const Scope& scope, double log_value) {
    const auto size = static_cast<size_t>(TableSize(scope, graph_.domains));
    graph_.factors.push_back({scope, std::vector<double>(size, log_value)});
    return graph_.factors.back().log_values;
  }

  void AddComponent(const std::vector<int>& variables) {
    constexpr int kArities[] = {0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4};
    const int size = static_cast<int>(variables.size());
    if (kind_ == Kind::kSpinGlass) return AddSpinGlass(variables);
    Scope scope;
    for (int left = size + random_.Below(size + 1); left > 0; --left) {
      const int arity = kArities[random_.Below(std::size(kArities))];
      scope = !scope.empty() && OneIn(10) ? Pick(scope, 4) : Pick(variables, arity);
      if (kind_ == Kind::kFunctional && scope.size() >= 2 && OneIn(3)) {
        AddFunction(scope);
      } else {
        AddRandomTable(scope);
      }
    }
  }

  void AddRandomTable(const Scope& scope) {
    double zeros = 0;
    if (kind_ == Kind::kDenseZeros) zeros = scope.size() < 2 ? 0.1 : Between(0.1, 0.5);
    if (kind_ == Kind::kSparseZeros) zeros = 0.07;
    if ((kind_ == Kind::kTies || kind_ == Kind::kExtreme) && OneIn(4)) zeros = 0.15;
    constexpr double kExtremeRanges[] = {1, 40, 400, 760, 3000};
    const bool extreme = kind_ == Kind::kExtreme;
    const double range = extreme ? kExtremeRanges[random_.Below(5)] : Between(0.2, 3);
    const double offset = extreme ? 800.0 * (random_.Below(3) - 1) : 0;
    for (double& value : AddTable(scope, 0)) {
      value =
          kind_ == Kind::kTies ? std::log(1 + random_.Below(2)) : offset + Between(-range, range);
      if (random_.Uniform() < zeros) value = kLogZero;
    }
  }

  // The last variable is a function of the others: their parity, a copy, or anything.
  void AddFunction(const Scope& scope) {
    const int states = graph_.domains[scope.back()];
    const bool regular = OneIn(2);
    const bool weighted = OneIn(3);
    std::vector<double>& table = AddTable(scope, kLogZero);
    for (size_t row = 0; row * states < table.size(); ++row) {
      const int pattern = scope.size() == 2 ? static_cast<int>(row) : __builtin_parityll(row);
      const int state = regular ? pattern % states : random_.Below(states);
      table[row * states + state] = weighted ? Between(-2, 2) : 0;
    }
  }

  void AddSpinGlass(const std::vector<int>& variables) {
    const double density = Between(0.25, 0.7);
    const double strength = Between(0.3, 6);
    const double field_range = OneIn(4) ? 0 : 1;
    for (size_t i = 0; i < variables.size(); ++i) {
      const double field = Between(-field_range, field_range);
      AddTable({variables[i]}, 0) = {-field, field};
      for (size_t j = 0; j < i; ++j) {
        if (random_.Uniform() >= density) continue;
        const double coupling = Between(-strength, strength);
        AddTable({variables[i], variables[j]}, 0) = {coupling, -coupling, -coupling, coupling};
      }
    }
  }

  void AddBayesianNetwork(const std::vector<int>& variables) {
    const bool zeros = OneIn(2);
    for (auto child = variables.begin(); child != variables.end(); ++child) {
      Scope scope = Pick({variables.begin(), child}, 1 + random_.Below(3));
      // Public files put the child at either end.
      const bool child_first = OneIn(4);
      scope.insert(child_first ? scope.begin() : scope.end(), *child);
      std::vector<double>& table = AddTable(scope, 0);
      const int states = graph_.domains[*child];
      const size_t rows = table.size() / states;
      for (size_t row = 0; row < rows; ++row) {
        std::vector<double> weights(states);
        for (double& weight : weights) weight = zeros && OneIn(4) ? 0 : random_.Uniform();
        weights[random_.Below(states)] += 0.1;
        const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
        for (int state = 0; state < states; ++state) {
          table[child_first ? state * rows + row : row * states + state] =
              std::log(weights[state] / sum);
        }
      }
    }
  }

  // Diseases, then findings. Each link of a finding's chain ORs one disease into the link before.
  void AddNoisyOrChains(const std::vector<int>& variables) {
    const int diseases = (static_cast<int>(variables.size()) + 2) / 3;
    for (int i = 0; i < diseases; ++i) {
      const double prior = Between(0.01, 0.5);
      AddTable({variables[i]}, 0) = {std::log1p(-prior), std::log(prior)};
    }
    for (int i = diseases; i < variables.size(); ++i) {
      const int disease = variables[random_.Below(diseases)];
      const double failure = Between(0.05, 0.9);
      const bool starts_chain = i == diseases || OneIn(3);
      const double quiet = starts_chain && OneIn(2) ? Between(0.8, 1) : 1;
      std::vector<double> off = {quiet, quiet * failure};
      Scope scope = {disease, variables[i]};
      if (!starts_chain) {
        scope.insert(scope.begin(), variables[i - 1]);
        off.resize(4, 0);
      }
      std::vector<double>& table = AddTable(scope, 0);
      for (size_t row = 0; row < off.size(); ++row) {
        table[2 * row] = std::log(off[row]);
        table[2 * row + 1] = std::log(1 - off[row]);
      }
    }
  }

  const Kind kind_;
  Random random_;
  FactorGraph graph_;
};

}  // namespace

FactorGraph RandomModel(uint64_t seed) { return ModelMaker(seed).Make(); }

Evidence RandomEvidence(const FactorGraph& graph, uint64_t seed) {
  constexpr double kShares[] = {0, 0, 0.1, 0.1, 0.1, 0.15, 0.15, 0.2, 0.2, 0.3, 0.5, 1};
  Random random(~seed);  // unrelated to the model of the same seed
  const double share = kShares[random.Below(std::size(kShares))];
  Evidence evidence;
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    if (random.Uniform() >= share) continue;
    evidence.push_back({variable, random.Below(graph.domains[variable])});
  }
  random.Shuffle(evidence);
  return evidence;
}

}  // namespace bracket::test
