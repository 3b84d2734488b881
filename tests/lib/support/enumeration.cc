#include "tests/lib/support/enumeration.h"

#include <numeric>

namespace bracket::test {
namespace {

// Assigns the variables in index order, and adds each factor as soon as its scope is assigned.
class Enumerator {
 public:
  Enumerator(const FactorGraph& graph, const Evidence& evidence)
      : graph_(graph),
        evidence_(evidence),
        complete_at_(graph.variable_count() + 1),
        assignment_(graph.variable_count()) {
    for (const Factor& factor : graph.factors) {
      int depth = 0;
      for (const int variable : factor.scope) depth = std::max(depth, variable + 1);
      complete_at_[depth].push_back(&factor);
    }
  }

  // Calls visit(assignment, log weight) for each assignment of positive weight.
  template <typename Visit>
  void Run(const Visit& visit) {
    Extend(0, graph_.log_constant, visit);
  }

 private:
  template <typename Visit>
  void Extend(int depth, double log_weight, const Visit& visit) {
    for (const Factor* factor : complete_at_[depth]) {
      log_weight += factor->log_values[TableIndex(factor->scope, graph_.domains, assignment_)];
    }
    if (log_weight == kLogZero) return;
    if (depth == graph_.variable_count()) return visit(assignment_, log_weight);
    for (int state = 0; state < graph_.domains[depth]; ++state) {
      const auto excludes = [&](Observation seen) {
        return seen.variable == depth && seen.state != state;
      };
      if (std::any_of(evidence_.begin(), evidence_.end(), excludes)) continue;
      assignment_[depth] = state;
      Extend(depth + 1, log_weight, visit);
    }
  }

  const FactorGraph& graph_;
  const Evidence& evidence_;
  std::vector<std::vector<const Factor*>> complete_at_;
  Assignment assignment_;
};

// By the definition: the distribution of the strongest draw, one parent after another.
double NoisyProbability(const NoisyMax& node, const Assignment& states) {
  const size_t size = node.leak.size();
  std::vector<double> held = node.leak;
  for (size_t i = 0; i < node.parents.size(); ++i) {
    std::vector<double> next(size);
    for (size_t old = 0; old < size; ++old) {
      for (size_t drawn = 0; drawn < size; ++drawn) {
        next[node.first_is_strongest ? std::min(old, drawn) : std::max(old, drawn)] +=
            held[old] * node.causes[i][states[node.parents[i]] * size + drawn];
      }
    }
    held = std::move(next);
  }
  return held[states[node.child]];
}

double LogOfCosts(const Model& model, const Assignment& states) {
  long double total = model.costs->constant;  // exact for 64 bits
  for (size_t i = 0; i < model.factors.size(); ++i) {
    const int64_t cost =
        model.costs->tables[i][TableIndex(model.factors[i].scope, model.domains, states)];
    if (cost == Costs::kForbidden) return kLogZero;
    total += cost;
  }
  if (total >= model.costs->bound) return kLogZero;
  return static_cast<double>(-total / std::pow(10.0L, model.costs->decimals));
}

}  // namespace

bool NextEntry(const Scope& scope, const std::vector<int>& domains, Assignment& states) {
  for (size_t i = scope.size(); i-- > 0;) {
    if (++states[scope[i]] < domains[scope[i]]) return true;
    states[scope[i]] = 0;
  }
  return false;
}

Model SpelledOut(Model model, const std::vector<Likelihood>& likelihoods) {
  Assignment states(model.domains.size());
  if (model.costs) {
    Factor joint{Scope(states.size())};
    std::iota(joint.scope.begin(), joint.scope.end(), 0);
    do {
      joint.log_values.push_back(LogOfCosts(model, states));
    } while (NextEntry(joint.scope, model.domains, states));
    model = {{model.domains, {std::move(joint)}}};
  }
  for (const NoisyMax& node : model.noisy_nodes) {
    Factor& table = model.factors.emplace_back(Factor{node.parents});
    table.scope.push_back(node.child);
    do {
      table.log_values.push_back(std::log(NoisyProbability(node, states)));
    } while (NextEntry(table.scope, model.domains, states));
  }
  model.noisy_nodes.clear();
  for (const Likelihood& likelihood : likelihoods) {
    Factor& table = model.factors.emplace_back(Factor{{likelihood.variable}});
    for (const double weight : likelihood.weights) table.log_values.push_back(std::log(weight));
  }
  return model;
}

Truth Enumerate(const FactorGraph& graph, const Evidence& evidence) {
  Truth truth;
  for (const int domain : graph.domains) truth.marginals.emplace_back(domain, 0.0);
  double sum = 0;  // like the marginals, in units of the largest weight so far
  const auto rescale = [&](double scale) {
    sum *= scale;
    for (std::vector<double>& marginal : truth.marginals) {
      for (double& mass : marginal) mass *= scale;
    }
  };
  Enumerator(graph, evidence).Run([&](const Assignment& assignment, double log_weight) {
    if (log_weight > truth.log_mpe) {
      rescale(std::exp(truth.log_mpe - log_weight));
      truth.log_mpe = log_weight;
    }
    const double weight = std::exp(log_weight - truth.log_mpe);
    sum += weight;
    for (size_t i = 0; i < assignment.size(); ++i) truth.marginals[i][assignment[i]] += weight;
  });
  if (sum == 0) return truth;
  truth.log_z = truth.log_mpe + std::log(sum);
  for (std::vector<double>& marginal : truth.marginals) {
    for (double& mass : marginal) mass /= sum;
  }
  return truth;
}

}  // namespace bracket::test
