#include "server/requests.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "lib/io/uai_evidence.h"
#include "lib/io/variable_list.h"
#include "server/enums.h"
#include "server/errors.h"

namespace bracket::server {
namespace {

using Names = google::protobuf::RepeatedPtrField<std::string>;

// Leaves `target` alone if `value` is unspecified. A newer client may send one that is unknown.
template <typename Table, typename Api, typename Target>
absl::Status ReadEnum(const char* field, const Table& table, Api value, Target& target) {
  if (value == Api{}) return absl::OkStatus();
  const auto known = FromApi(table, value);
  if (!known) return absl::InvalidArgumentError(absl::StrCat(field, ": unknown value ", value));
  target = *known;
  return absl::OkStatus();
}

std::optional<int> IndexNamed(const std::string& name, int count) {
  int index = 0;
  if (!absl::SimpleAtoi(name, &index) || index < 0 || index >= count) return std::nullopt;
  return index;
}

absl::StatusOr<int> VariableNamed(const char* field, const std::string& name,
                                  const FactorGraph& graph) {
  if (const auto variable = IndexNamed(name, graph.variable_count())) return *variable;
  return absl::InvalidArgumentError(absl::StrCat(field, ": no variable is named ", Quoted(name),
                                                 "; the model has ", graph.variable_count(),
                                                 ", numbered from 0"));
}

absl::StatusOr<std::vector<int>> VariablesNamed(const char* field, const Names& names,
                                                const FactorGraph& graph) {
  std::vector<int> variables;
  for (const std::string& name : names) {
    BRACKET_ASSIGN_OR_RETURN(variables.emplace_back(), VariableNamed(field, name, graph));
  }
  return variables;
}

absl::StatusOr<Observation> ReadObservation(const v1::Observation& given,
                                            const FactorGraph& graph) {
  BRACKET_ASSIGN_OR_RETURN(const int variable,
                           VariableNamed("observations", given.variable(), graph));
  const int states = graph.domains[variable];
  if (const auto state = IndexNamed(given.state(), states)) return Observation{variable, *state};
  return absl::InvalidArgumentError(absl::StrCat("observations: variable ", variable,
                                                 " has no state named ", Quoted(given.state()),
                                                 "; it has ", states, ", numbered from 0"));
}

std::string NameOf(const v1::File& file, const char* field) {
  return file.name().empty() ? field : file.name();
}

absl::StatusOr<Parsed<Evidence>> ReadEvidence(const v1::Query& request, const FactorGraph& graph) {
  Parsed<Evidence> evidence;
  if (request.has_evidence_file()) {
    EvidenceLayout layout = EvidenceLayout::kDetect;
    BRACKET_RETURN_IF_ERROR(
        ReadEnum("evidence_layout", kEvidenceLayouts, request.evidence_layout(), layout));
    const v1::File& file = request.evidence_file();
    BRACKET_ASSIGN_OR_RETURN(
        evidence,
        ReadUaiEvidence(file.content(), NameOf(file, "evidence_file"), graph.domains, layout));
  }
  for (const v1::Observation& given : request.observations()) {
    BRACKET_ASSIGN_OR_RETURN(evidence.value.emplace_back(), ReadObservation(given, graph));
  }
  return evidence;
}

absl::StatusOr<std::vector<int>> ReadGivenOrder(const v1::Settings& given,
                                                const FactorGraph& graph) {
  if (!given.has_order_file()) return VariablesNamed("order", given.order(), graph);
  if (!given.order().empty()) {
    return absl::InvalidArgumentError("order_file: give either this or order, not both");
  }
  return ReadOrder(given.order_file().content(), NameOf(given.order_file(), "order_file"),
                   graph.variable_count());
}

absl::StatusOr<Settings> ReadSettings(const v1::Settings& given, const FactorGraph& graph) {
  Settings settings;
  absl::Status status = ReadEnum("algorithm", kAlgorithms, given.algorithm(), settings.algorithm);
  status.Update(
      ReadEnum("partitioning", kPartitionings, given.partitioning(), settings.partitioning));
  status.Update(
      ReadEnum("cost_shifting", kCostShiftings, given.cost_shifting(), settings.cost_shifting));
  status.Update(ReadEnum("cluster_operator", kClusterOperators, given.cluster_operator(),
                         settings.cluster_operator));
  BRACKET_RETURN_IF_ERROR(status);
  BRACKET_ASSIGN_OR_RETURN(settings.order, ReadGivenOrder(given, graph));
  if (given.has_ibound()) settings.ibound = given.ibound();
  if (given.has_mbound()) settings.mbound = given.mbound();
  if (given.has_lookahead()) settings.lookahead = given.lookahead();
  if (given.has_epsilon()) settings.epsilon = given.epsilon();
  if (given.has_iterations()) settings.iterations = given.iterations();
  if (given.has_damping()) settings.damping = given.damping();
  if (given.has_samples()) settings.samples = given.samples();
  if (given.has_confidence()) settings.confidence = given.confidence();
  settings.full_lookahead = given.full_lookahead();
  settings.seed = given.seed();
  return settings;
}

absl::StatusOr<Limits> ReadLimits(const v1::Limits& given, Limits limits) {
  if (given.has_time()) {
    limits.seconds = static_cast<double>(given.time().seconds()) + 1e-9 * given.time().nanos();
  }
  limits.gap = given.gap_nats();
  limits.width = given.marginal_width();
  if (given.has_threads()) limits.threads = given.threads();
  if (given.has_memory_bytes()) limits.memory_bytes = given.memory_bytes();
  return limits;
}

}  // namespace

absl::StatusOr<Parsed<Query>> ReadQuery(const v1::Query& request, const FactorGraph& graph,
                                        const Limits& defaults) {
  if (request.task() == v1::TASK_UNSPECIFIED) {
    return absl::InvalidArgumentError("task: one is required");
  }
  Query query;
  BRACKET_RETURN_IF_ERROR(ReadEnum("task", kTasks, request.task(), query.task));
  BRACKET_ASSIGN_OR_RETURN(Parsed<Evidence> evidence, ReadEvidence(request, graph));
  query.evidence = std::move(evidence.value);
  BRACKET_ASSIGN_OR_RETURN(query.variables,
                           VariablesNamed("variables", request.variables(), graph));
  std::sort(query.variables.begin(), query.variables.end());
  BRACKET_ASSIGN_OR_RETURN(query.limits, ReadLimits(request.limits(), defaults));
  BRACKET_ASSIGN_OR_RETURN(query.settings, ReadSettings(request.settings(), graph));
  return Parsed<Query>{std::move(query), std::move(evidence.warnings)};
}

}  // namespace bracket::server
