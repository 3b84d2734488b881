#include "lib/generate/generate.h"

#include <cmath>
#include <span>
#include <utility>

#include "lib/generate/families.h"
#include "lib/generate/settings.h"

namespace bracket {
namespace {

// Draws `variable` in proportion to the product of `factors`, given the other variables' states.
// It takes the state whose log weight plus Gumbel noise is largest, which needs no normalising.
void Redraw(const FactorGraph& graph, int variable, std::span<const int> factors,
            Assignment& assignment, Random& random) {
  int best_state = 0;
  double best_score = kLogZero;
  for (int state = 0; state < graph.domains[variable]; ++state) {
    assignment[variable] = state;
    double score = -std::log(-std::log(random.Uniform()));
    for (const int index : factors) {
      const Factor& factor = graph.factors[index];
      score += factor.log_values[TableIndex(factor.scope, graph.domains, assignment)];
    }
    if (score > best_score) {
      best_score = score;
      best_state = state;
    }
  }
  assignment[variable] = best_state;
}

Assignment LikelyAssignment(const DrawnModel& model, Family family, Random& random) {
  if (family == Family::kCoding) return model.codeword;
  const FactorGraph& graph = model.graph;
  Assignment assignment(graph.variable_count());
  // Exact in a Bayesian network. In an Ising grid these factors are the fields: a place to start.
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    Redraw(graph, variable, {&variable, 1}, assignment, random);
  }
  if (family != Family::kIsing) return assignment;

  constexpr int kGibbsSweeps = 10;
  const std::vector<std::vector<int>> factors_of = FactorsByVariable(graph);
  for (int sweep = 0; sweep < kGibbsSweeps; ++sweep) {
    for (int variable = 0; variable < graph.variable_count(); ++variable) {
      Redraw(graph, variable, factors_of[variable], assignment, random);
    }
  }
  return assignment;
}

Evidence DrawEvidence(const DrawnModel& model, const GenerateOptions& options, Random& random) {
  const std::vector<int>& domains = model.graph.domains;
  const std::vector<int64_t> observed = DrawSubset(options.evidence, std::ssize(domains), random);
  Assignment likely;
  if (options.likely_evidence && !observed.empty()) {
    likely = LikelyAssignment(model, options.family, random);
  }
  Evidence evidence;
  for (const int64_t variable : observed) {
    const int state = likely.empty() ? random.Below(domains[variable]) : likely[variable];
    evidence.push_back({static_cast<int>(variable), state});
  }
  return evidence;
}

}  // namespace

absl::StatusOr<Generated> Generate(const GenerateOptions& options) {
  const absl::StatusOr<FamilySettings> settings = ResolveSettings(options);
  if (!settings.ok()) return settings.status();
  Random random(options.seed);
  absl::StatusOr<DrawnModel> model = DrawModel(*settings, random);
  if (!model.ok()) return model.status();

  Evidence evidence = DrawEvidence(*model, options, random);
  if (options.family == Family::kCoding) model->codeword.resize(settings->bits);
  return Generated{std::move(model->graph), std::move(evidence), std::move(model->codeword)};
}

}  // namespace bracket
