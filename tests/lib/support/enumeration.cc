#include "tests/lib/support/enumeration.h"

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

}  // namespace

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
