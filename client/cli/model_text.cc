#include "client/cli/model_text.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/text.h"

namespace bracket::cli {
namespace {

std::string HeuristicsText(const std::vector<v1::Heuristic>& heuristics) {
  Rows rows = {
      {"task", "algorithm", "observed", "width", "log upper", "tables", "look-ahead", "uses"}};
  for (const v1::Heuristic& heuristic : heuristics) {
    rows.push_back({heuristic.task() == v1::TASK_MPE ? "mpe" : "pr, mar",
                    Spelling(heuristic.algorithm()), CountText(heuristic.observed_variable_count()),
                    CountText(heuristic.width_used()) + (heuristic.exact() ? " exact" : ""),
                    absl::StrFormat("%.6f", heuristic.log_upper()),
                    BytesText(heuristic.table_bytes()), BytesText(heuristic.lookahead_bytes()),
                    CountText(heuristic.use_count())});
  }
  return TableText(rows);
}

std::string DiagramText(const v1::ModelDescription& description) {
  Rows rows = {{"kind", "name", "given"}};
  for (const v1::Decision& decision : description.decisions()) {
    rows.push_back({"decision", decision.variable(), absl::StrJoin(decision.informed_by(), ", ")});
  }
  for (const v1::UtilityTable& utility : description.utilities()) {
    rows.push_back({"utility", utility.name(), absl::StrJoin(utility.variables(), ", ")});
  }
  return TableText(rows);
}

}  // namespace

std::string LoadedText(const v1::LoadModelResponse& response) {
  const v1::Model& model = response.model();
  return absl::StrFormat("Loaded %s: %s variables, %s factors, %s; %s\n", model.name(),
                         CountText(model.variable_count()), CountText(model.factor_count()),
                         BytesText(model.size_bytes()),
                         response.storage() == v1::STORAGE_DURABLE ? "durable" : "in memory only");
}

std::string ModelsText(const std::vector<v1::Model>& models) {
  if (models.empty()) return "No model is loaded.\n";
  Rows rows = {{"name", "variables", "factors", "memory"}};
  for (const v1::Model& model : models) {
    rows.push_back({model.name(), CountText(model.variable_count()),
                    CountText(model.factor_count()), BytesText(model.size_bytes())});
  }
  return TableText(rows);
}

std::string DescriptionText(const v1::ModelDescription& description) {
  const v1::Model& model = description.model();
  Rows rows = {{"name", model.name()},
               {"variables", CountText(model.variable_count())},
               {"factors", CountText(model.factor_count())},
               {"table entries", CountText(model.entry_count())},
               {"largest domain", CountText(description.largest_domain())},
               {"largest arity", CountText(description.largest_arity())},
               {"induced width", CountText(description.induced_width())},
               {"memory", BytesText(model.size_bytes())},
               {"compilations", CountText(description.compilation_count())}};
  if (model.noisy_node_count() > 0)
    rows.push_back({"noisy nodes", CountText(model.noisy_node_count())});
  if (model.objective() != v1::OBJECTIVE_UNSPECIFIED)
    rows.push_back({"objective", Spelling(model.objective()) + " the total cost"});
  rows.push_back({"digest", model.digest()});
  std::string text = TableText(rows);
  if (model.decision_count() + model.utility_count() > 0) text += "\n" + DiagramText(description);
  const auto& heuristics = description.heuristics();
  if (!heuristics.empty()) text += "\n" + HeuristicsText({heuristics.begin(), heuristics.end()});
  return text;
}

std::string VariablesText(const std::vector<Client::Variable>& variables) {
  Rows rows = {{"variable", "states"}};
  for (const Client::Variable& variable : variables) {
    rows.push_back({variable.name(), variable.states().empty()
                                         ? absl::StrCat("0 to ", variable.state_count() - 1)
                                         : absl::StrJoin(variable.states(), ", ")});
  }
  return TableText(rows);
}

std::string CompiledText(const v1::CompileModelResponse& response) {
  return HeuristicsText({response.heuristic()});
}

std::string BucketErrorsText(const v1::BucketErrors& errors) {
  using Bucket = v1::BucketErrors::Bucket;
  std::vector<Bucket> buckets(errors.buckets().begin(), errors.buckets().end());
  std::stable_sort(buckets.begin(), buckets.end(), [](const Bucket& a, const Bucket& b) {
    return std::pair(a.mean_error_nats(), a.missed_zero_share()) >
           std::pair(b.mean_error_nats(), b.missed_zero_share());
  });
  Rows rows = {{"variable", "parts", "width", "mean error", "relative", "missed zeros", "sampled",
                "relevant"}};
  int relevant = 0;
  for (const Bucket& bucket : buckets) {
    relevant += bucket.relevant();
    rows.push_back({bucket.variable(), CountText(bucket.mini_bucket_count()),
                    CountText(bucket.pseudo_width()),
                    absl::StrFormat("%.4g", bucket.mean_error_nats()),
                    absl::StrFormat("%.4g", bucket.mean_relative_error()),
                    absl::StrFormat("%.3g%%", 100 * bucket.missed_zero_share()),
                    bucket.sampled() ? "yes" : "no", bucket.relevant() ? "yes" : "no"});
  }
  const std::string heuristic = HeuristicsText({errors.heuristic()});
  if (buckets.empty()) return heuristic + "\nNo bucket is split.\n";
  return absl::StrFormat(
      "%s\nSplit buckets: %d. Relevant at epsilon %g: %d. Pseudo-width: %d.\n\n%s", heuristic,
      buckets.size(), errors.epsilon(), relevant, errors.pseudo_width(), TableText(rows));
}

}  // namespace bracket::cli
