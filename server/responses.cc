#include "server/responses.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "server/enums.h"
#include "server/errors.h"
#include "server/requests.h"

namespace bracket::server {
namespace {

using Names = google::protobuf::RepeatedPtrField<std::string>;

void AddVariableNames(const std::vector<int>& variables, const Model& model, Names& names) {
  for (const int variable : variables) names.Add(model.VariableName(variable));
}

void AddStateNames(int variable, const Model& model, Names& names) {
  if (!model.named()) return;
  // Assigning uses the strings of a cleared message again.
  for (const std::string& name : model.state_names[variable]) *names.Add() = name;
}

void AddAssignment(const Assignment& assignment, const Query& query, const Model& model,
                   v1::Update& update) {
  update.mutable_assignment()->Add(assignment.begin(), assignment.end());
  if (query.task == Task::kMpe && !model.named()) return;
  for (int i = 0; i < assignment.size(); ++i) {
    const int variable = query.task == Task::kMmap  ? query.variables[i]
                         : query.task == Task::kMeu ? model.decisions[i].variable
                                                    : i;
    v1::Choice& choice = *update.add_choices();
    choice.set_variable(model.VariableName(variable));
    choice.set_state(model.StateName(variable, assignment[i]));
    choice.set_variable_index(variable);
  }
}

void AddSolutions(const std::vector<Solution>& solutions, const Model& model, v1::Update& update) {
  for (const auto& [assignment, log_value, cost] : solutions) {
    v1::Solution& solution = *update.add_solutions();
    solution.mutable_assignment()->Add(assignment.begin(), assignment.end());
    solution.set_log_value(log_value);
    if (cost) solution.set_cost(model.costs->Text(*cost));
    for (int variable = 0; model.named() && variable < assignment.size(); ++variable) {
      if (assignment[variable] == solutions[0].assignment[variable]) continue;
      v1::Observation& difference = *solution.add_differences();
      difference.set_variable(model.VariableName(variable));
      difference.set_state(model.StateName(variable, assignment[variable]));
    }
  }
}

void AddMarginals(const Marginals& marginals, const Model& model, v1::Update& update) {
  int64_t first = 0;
  for (const int variable : marginals.variables) {
    const int64_t last = first + model.domains[variable];
    v1::Marginal& marginal = *update.add_marginals();
    marginal.set_variable(model.VariableName(variable));
    AddStateNames(variable, model, *marginal.mutable_states());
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

v1::Model ModelMessage(const std::string& name, const Model& model) {
  v1::Model message;
  message.set_name(name);
  message.set_variable_count(model.variable_count());
  message.set_factor_count(static_cast<int>(model.factors.size()));
  message.set_entry_count(model.Entries());
  message.set_size_bytes(model.Bytes());
  message.set_decision_count(static_cast<int>(model.decisions.size()));
  message.set_utility_count(static_cast<int>(model.utilities.size()));
  message.set_noisy_node_count(static_cast<int>(model.noisy_nodes.size()));
  if (model.costs)
    message.set_objective(model.costs->maximised ? v1::OBJECTIVE_MAXIMISE : v1::OBJECTIVE_MINIMISE);
  return message;
}

absl::StatusOr<v1::ListVariablesResponse> VariablesPage(const v1::ListVariablesRequest& request,
                                                        const Model& model) {
  constexpr int kLargestPage = 10'000;
  BRACKET_ASSIGN_OR_RETURN(const int size, ReadPageSize(request.page_size(), kLargestPage));
  int first = 0;
  if (!request.page_token().empty() && (!absl::SimpleAtoi(request.page_token(), &first) ||
                                        first < 0 || first > model.variable_count())) {
    return absl::InvalidArgumentError("page_token: it is not one that this model gave");
  }
  const int end = first + std::min(size, model.variable_count() - first);
  v1::ListVariablesResponse page;
  for (int variable = first; variable < end; ++variable) {
    v1::ListVariablesResponse::Variable& added = *page.add_variables();
    added.set_name(model.VariableName(variable));
    added.set_state_count(model.domains[variable]);
    AddStateNames(variable, model, *added.mutable_states());
  }
  if (end < model.variable_count()) page.set_next_page_token(absl::StrCat(end));
  return page;
}

v1::ModelDescription DescriptionMessage(const v1::Model& heading, const Model& model,
                                        const ModelSummary& summary) {
  v1::ModelDescription description;
  *description.mutable_model() = heading;
  description.set_largest_domain(summary.largest_domain);
  description.set_largest_arity(summary.largest_arity);
  description.set_induced_width(summary.induced_width);
  description.set_compilation_count(summary.compilations);
  for (const HeuristicSummary& heuristic : summary.heuristics) {
    *description.add_heuristics() = HeuristicMessage(heuristic);
  }
  for (const Decision& decision : model.decisions) {
    v1::Decision& added = *description.add_decisions();
    added.set_variable(model.VariableName(decision.variable));
    AddStateNames(decision.variable, model, *added.mutable_states());
    AddVariableNames(decision.informed_by, model, *added.mutable_informed_by());
  }
  for (const UtilityTable& utility : model.utilities) {
    v1::UtilityTable& added = *description.add_utilities();
    added.set_name(utility.name);
    AddVariableNames(utility.scope, model, *added.mutable_variables());
    added.mutable_values()->Add(utility.values.begin(), utility.values.end());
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

v1::BucketErrors BucketErrorsMessage(const BucketErrorReport& report, const Model& model) {
  v1::BucketErrors errors;
  *errors.mutable_heuristic() = HeuristicMessage(report.heuristic);
  errors.set_pseudo_width(report.pseudo_width);
  errors.set_epsilon(report.epsilon);
  for (const BucketErrorSummary& summary : report.buckets) {
    v1::BucketErrors::Bucket& bucket = *errors.add_buckets();
    bucket.set_variable(model.VariableName(summary.variable));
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

void FillUpdate(const Answer& answer, const Query& query, const Model& model, v1::Update& update) {
  update.set_elapsed_seconds(answer.elapsed_seconds);
  update.set_outcome(ToApi(kOutcomes, answer.outcome));
  update.set_stop_reason(ToApi(kStopReasons, answer.stop_reason));
  update.set_log_lower(answer.log_lower);
  update.set_log_upper(answer.log_upper);
  if (query.task == Task::kPr || query.task == Task::kMar)
    update.set_log_estimate(answer.log_estimate);
  if (query.task == Task::kMeu) {
    update.set_utility_lower(answer.utility_lower);
    update.set_utility_upper(answer.utility_upper);
  }
  if (query.top) update.set_proved_rank_count(answer.proved_ranks);
  if (answer.cost) update.set_cost(model.costs->Text(*answer.cost));
  if (answer.cost_bound) update.set_cost_bound(model.costs->Text(*answer.cost_bound));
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
  AddAssignment(answer.assignment, query, model, update);
  AddSolutions(answer.solutions, model, update);
  AddMarginals(answer.marginals, model, update);
}

v1::Update UpdateMessage(v1::Update update, const Answer& answer, const Query& query,
                         const Model& model) {
  FillUpdate(answer, query, model, update);
  return update;
}

}  // namespace bracket::server
