#include "server/responses.h"

#include "server/enums.h"

namespace bracket::server {
namespace {

std::string VariableName(int variable) { return std::to_string(variable); }

void AddMarginals(const Marginals& marginals, const FactorGraph& graph, v1::Update& update) {
  int64_t first = 0;
  for (const int variable : marginals.variables) {
    const int64_t last = first + graph.domains[variable];
    v1::Marginal& marginal = *update.add_marginals();
    marginal.set_variable(VariableName(variable));
    const auto copy = [&](const std::vector<double>& from, auto* to) {
      to->Add(from.begin() + first, from.begin() + last);
    };
    copy(marginals.estimate, marginal.mutable_estimate());
    copy(marginals.lower, marginal.mutable_lower());
    copy(marginals.upper, marginal.mutable_upper());
    first = last;
  }
}

}  // namespace

v1::Model ModelMessage(const std::string& name, const FactorGraph& graph) {
  v1::Model model;
  model.set_name(name);
  model.set_variable_count(graph.variable_count());
  model.set_factor_count(static_cast<int>(graph.factors.size()));
  model.set_entry_count(graph.Entries());
  model.set_size_bytes(graph.Bytes());
  return model;
}

v1::ModelDescription DescriptionMessage(const v1::Model& model, const ModelSummary& summary) {
  v1::ModelDescription description;
  *description.mutable_model() = model;
  description.set_largest_domain(summary.largest_domain);
  description.set_largest_arity(summary.largest_arity);
  description.set_induced_width(summary.induced_width);
  description.set_compilation_count(summary.compilations);
  for (const HeuristicSummary& heuristic : summary.heuristics) {
    *description.add_heuristics() = HeuristicMessage(heuristic);
  }
  return description;
}

v1::Heuristic HeuristicMessage(const HeuristicSummary& summary) {
  v1::Heuristic heuristic;
  heuristic.set_task(ToApi(kTasks, summary.task));
  heuristic.set_algorithm(ToApi(kAlgorithms, summary.algorithm));
  heuristic.set_observed_variable_count(summary.observed_variables);
  heuristic.set_width_used(summary.width_used);
  heuristic.set_exact(summary.exact);
  heuristic.set_log_upper(summary.log_upper);
  heuristic.set_table_bytes(summary.table_bytes);
  heuristic.set_lookahead_bytes(summary.lookahead_bytes);
  heuristic.set_use_count(summary.uses);
  return heuristic;
}

v1::BucketErrors BucketErrorsMessage(const BucketErrorReport& report) {
  v1::BucketErrors errors;
  *errors.mutable_heuristic() = HeuristicMessage(report.heuristic);
  errors.set_pseudo_width(report.pseudo_width);
  errors.set_epsilon(report.epsilon);
  for (const BucketErrorSummary& summary : report.buckets) {
    v1::BucketErrors::Bucket& bucket = *errors.add_buckets();
    bucket.set_variable(VariableName(summary.variable));
    bucket.set_mini_bucket_count(summary.mini_buckets);
    bucket.set_pseudo_width(summary.pseudo_width);
    bucket.set_mean_error_nats(summary.mean_error);
    bucket.set_mean_relative_error(summary.mean_relative_error);
    bucket.set_missed_zero_share(summary.missed_zeros);
    bucket.set_sampled(summary.sampled);
    bucket.set_relevant(summary.relevant);
  }
  return errors;
}

v1::Update UpdateMessage(v1::Update update, const Answer& answer, const FactorGraph& graph) {
  update.set_elapsed_seconds(answer.elapsed_seconds);
  update.set_outcome(ToApi(kOutcomes, answer.outcome));
  update.set_stop_reason(ToApi(kStopReasons, answer.stop_reason));
  update.set_log_lower(answer.log_lower);
  update.set_log_upper(answer.log_upper);
  if (update.task() != v1::TASK_MPE) update.set_log_estimate(answer.log_estimate);
  update.set_nodes(answer.nodes);
  update.set_method(answer.method);
  if (answer.width_used) update.set_width_used(*answer.width_used);
  if (answer.converged) update.set_converged(*answer.converged);
  if (answer.sampling) {
    v1::SamplingInterval& sampling = *update.mutable_sampling();
    sampling.set_log_lower(answer.sampling->log_lower);
    sampling.set_log_upper(answer.sampling->log_upper);
    sampling.set_confidence(answer.sampling->confidence);
    sampling.set_sample_count(answer.sampling->samples);
  }
  update.mutable_assignment()->Add(answer.assignment.begin(), answer.assignment.end());
  AddMarginals(answer.marginals, graph, update);
  return update;
}

}  // namespace bracket::server
