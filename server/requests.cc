#include "server/requests.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "lib/io/uai_evidence.h"
#include "lib/io/variable_list.h"
#include "server/enums.h"
#include "server/errors.h"
#include "server/names.h"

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

absl::StatusOr<std::vector<int>> VariablesNamed(const char* field, const Names& names,
                                                const Model& model) {
  NameFinder finder(model);
  std::vector<int> variables;
  for (const std::string& name : names) {
    BRACKET_ASSIGN_OR_RETURN(variables.emplace_back(), InField(field, finder.Variable(name)));
  }
  return variables;
}

absl::StatusOr<std::vector<Likelihood>> ReadLikelihoods(const v1::Query& request,
                                                        const Model& model) {
  NameFinder finder(model);
  std::vector<Likelihood> likelihoods;
  for (const v1::Likelihood& given : request.likelihoods()) {
    BRACKET_ASSIGN_OR_RETURN(const int variable,
                             InField("likelihoods", finder.Variable(given.variable())));
    likelihoods.push_back({variable, {given.weights().begin(), given.weights().end()}});
  }
  return likelihoods;
}

std::string NameOf(const v1::File& file, const char* field) {
  return file.name().empty() ? field : file.name();
}

absl::StatusOr<Parsed<Evidence>> ReadEvidence(const v1::Query& request, const Model& model) {
  Parsed<Evidence> evidence;
  if (request.has_evidence_file()) {
    EvidenceLayout layout = EvidenceLayout::kDetect;
    BRACKET_RETURN_IF_ERROR(
        ReadEnum("evidence_layout", kEvidenceLayouts, request.evidence_layout(), layout));
    const v1::File& file = request.evidence_file();
    // Warnings quote the name, and the server remembers them.
    constexpr size_t kLongestName = 4096;
    if (file.name().size() > kLongestName) {
      return absl::InvalidArgumentError(
          absl::StrCat("evidence_file: its name is longer than ", kLongestName, " bytes"));
    }
    BRACKET_ASSIGN_OR_RETURN(
        evidence,
        ReadUaiEvidence(file.content(), NameOf(file, "evidence_file"), model.domains, layout));
  }
  NameFinder finder(model);
  for (const v1::Observation& given : request.observations()) {
    Observation& seen = evidence.value.emplace_back();
    BRACKET_ASSIGN_OR_RETURN(seen.variable,
                             InField("observations", finder.Variable(given.variable())));
    BRACKET_ASSIGN_OR_RETURN(seen.state,
                             InField("observations", finder.State(seen.variable, given.state())));
  }
  return evidence;
}

absl::StatusOr<std::vector<int>> ReadGivenOrder(const v1::Settings& given, const Model& model) {
  if (!given.has_order_file()) return VariablesNamed("order", given.order(), model);
  if (!given.order().empty()) {
    return absl::InvalidArgumentError("order_file: give either this or order, not both");
  }
  return ReadOrder(given.order_file().content(), NameOf(given.order_file(), "order_file"),
                   model.variable_count());
}

absl::StatusOr<std::vector<int>> ReadVariables(const v1::Query& request, const Model& model) {
  if (!request.has_query_file()) return VariablesNamed("variables", request.variables(), model);
  if (!request.variables().empty()) {
    return absl::InvalidArgumentError("query_file: give either this or variables, not both");
  }
  return ReadQueryVariables(request.query_file().content(),
                            NameOf(request.query_file(), "query_file"), model.variable_count());
}

absl::StatusOr<Settings> ReadSettings(const v1::Settings& given, const Model& model) {
  Settings settings;
  absl::Status status = ReadEnum("algorithm", kAlgorithms, given.algorithm(), settings.algorithm);
  status.Update(
      ReadEnum("partitioning", kPartitionings, given.partitioning(), settings.partitioning));
  status.Update(
      ReadEnum("cost_shifting", kCostShiftings, given.cost_shifting(), settings.cost_shifting));
  status.Update(ReadEnum("cluster_operator", kClusterOperators, given.cluster_operator(),
                         settings.cluster_operator));
  BRACKET_RETURN_IF_ERROR(status);
  BRACKET_ASSIGN_OR_RETURN(settings.order, ReadGivenOrder(given, model));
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

absl::StatusOr<Parsed<Query>> ReadQuery(const v1::Query& request, const Model& model,
                                        const Limits& defaults) {
  if (request.task() == v1::TASK_UNSPECIFIED) {
    return absl::InvalidArgumentError("task: one is required");
  }
  Query query;
  BRACKET_RETURN_IF_ERROR(ReadEnum("task", kTasks, request.task(), query.task));
  BRACKET_ASSIGN_OR_RETURN(Parsed<Evidence> evidence, ReadEvidence(request, model));
  query.evidence = std::move(evidence.value);
  BRACKET_ASSIGN_OR_RETURN(query.likelihoods, ReadLikelihoods(request, model));
  BRACKET_ASSIGN_OR_RETURN(query.variables, ReadVariables(request, model));
  if (query.task == Task::kMar) std::sort(query.variables.begin(), query.variables.end());
  if (request.has_top()) query.top = request.top();
  BRACKET_ASSIGN_OR_RETURN(query.limits, ReadLimits(request.limits(), defaults));
  BRACKET_ASSIGN_OR_RETURN(query.settings, ReadSettings(request.settings(), model));
  return Parsed<Query>{std::move(query), std::move(evidence.warnings)};
}

absl::StatusOr<int> ReadPageSize(int given, int most) {
  if (given < 0)
    return absl::InvalidArgumentError(absl::StrCat("page_size: ", given, " is negative"));
  return given == 0 ? most : std::min(given, most);
}

}  // namespace bracket::server
