#include "lib/solve/objective.h"

#include <algorithm>
#include <cmath>

#include "lib/model/cost_scale.h"
#include "lib/solve/board.h"

namespace bracket {

Objective::Objective(const CompiledModel& model, const Query& query)
    : graph_(&model.definition()), model_(&model.definition()), likelihoods_(query.likelihoods) {
  const CostScale* scale = model.cost_scale();
  if (scale == nullptr) return;
  bool only_rules_out = true;
  double log_least_weight = 0;
  for (const Likelihood& likelihood : likelihoods_) {
    double least = 1;
    for (const double weight : likelihood.weights) {
      only_rules_out &= weight == 0 || weight == 1;
      if (weight > 0) least = std::min(least, weight);
    }
    log_least_weight += std::log(least);
  }
  if (query.task == Task::kMpe && only_rules_out) steps_ = scale;
  if (!scale->binds()) return;
  cutoff_ = scale->LogCutoff() + log_least_weight;
  if (steps_ == nullptr || !scale->Resolves(cutoff_))
    cutoff_ -= 4 * (scale->Noise(cutoff_) + Slack(cutoff_));
}

Objective::Score Objective::Of(std::span<const int> assignment) const {
  if (model_ == nullptr) return {graph_->LogWeight(assignment)};
  const double log_likelihood = LogLikelihood(likelihoods_, assignment);
  if (!model_->costs) return {model_->LogWeight(assignment) + log_likelihood};
  const int64_t total = model_->costs->Total(*model_, assignment);
  Score score{model_->costs->LogWeight(total) + log_likelihood, total};
  if (steps_ != nullptr) {
    score.log_unbounded = total == Costs::kForbidden
                              ? model_->LogWeight(assignment) + log_likelihood
                              : score.log_weight;
  }
  return score;
}

double Objective::Slack(double value) const {
  return steps_ != nullptr ? 0 : Board::Tolerance(value);
}

double Objective::Proved(double log_upper) const {
  if (steps_ != nullptr && log_upper < kInfinity)
    return model_->costs->LogWeight(steps_->LeastTotalUnder(log_upper));
  return log_upper <= cutoff_ ? kLogZero : log_upper;
}

double Objective::FloorUnder(double best) const {
  best = std::max(best, cutoff_);
  return best - (steps_ != nullptr ? steps_->Noise(best) : Slack(best));
}

double Objective::TargetOver(double best) const {
  if (steps_ == nullptr) return std::max(best + Slack(best) / 4, cutoff_ - Slack(cutoff_));
  best = std::max(best, cutoff_);
  const double noise = steps_->Noise(best);
  return best + (steps_->Resolves(best) ? steps_->log_step() - 2 * noise : noise / 4);
}

double LogLikelihood(std::span<const Likelihood> likelihoods, std::span<const int> assignment) {
  double sum = 0;
  for (const Likelihood& likelihood : likelihoods)
    sum += std::log(likelihood.weights[assignment[likelihood.variable]]);
  return sum;
}

double LogLargestWeight(std::span<const Likelihood> likelihoods) {
  double sum = 0;
  for (const Likelihood& likelihood : likelihoods)
    sum += std::log(*std::max_element(likelihood.weights.begin(), likelihood.weights.end()));
  return sum;
}

}  // namespace bracket
