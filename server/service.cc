#include "server/service.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "lib/io/formats.h"
#include "lib/solve/solver.h"
#include "server/errors.h"
#include "server/requests.h"
#include "server/responses.h"
#include "server/update_stream.h"

namespace bracket::server {
namespace {

constexpr double kPollSeconds = 0.01;  // how soon a caller's going is noticed
constexpr int kLargestPage = 1000;

// What a query may take of a call's time, so that its answer still arrives.
double SecondsBeforeDeadline(double seconds_left) {
  return std::max({0.0, seconds_left / 2, seconds_left - std::clamp(seconds_left / 10, 0.1, 1.0)});
}

// A message's strings have to be UTF-8, which a file's names need not be.
absl::Status CheckNames(const Model& model, const std::string& file_name) {
  absl::Status status;
  const auto check = [&](const std::string& name) {
    if (!status.ok() || google::protobuf::internal::IsStructurallyValidUTF8(name)) return;
    status = absl::InvalidArgumentError(
        absl::StrCat(file_name, ": the name \"", absl::CHexEscape(name.substr(0, 100)),
                     "\" is not UTF-8; save the file as UTF-8, or declare it as ISO-8859-1"));
  };
  for (const std::string& name : model.variable_names) check(name);
  for (const std::vector<std::string>& names : model.state_names)
    std::for_each(names.begin(), names.end(), check);
  for (const UtilityTable& utility : model.utilities) check(utility.name);
  return status;
}

// How many numbers the assignments or the marginals of `query` have.
int64_t DetailSize(const Query& query, const Model& graph) {
  if (query.task == Task::kMpe)
    return int64_t{graph.variable_count()} * (1 + query.top.value_or(0));
  if (query.task == Task::kMmap) return 4 * std::ssize(query.variables);
  if (query.task == Task::kMeu) return 4 * std::ssize(graph.decisions);
  if (query.task == Task::kPr) return 0;
  int64_t states = 0;
  for (const int variable : query.variables) states += graph.domains[variable];
  if (states == 0) states = std::accumulate(graph.domains.begin(), graph.domains.end(), int64_t{0});
  return 3 * states;
}

template <typename Message>
void AddWarnings(const std::vector<std::string>& warnings, Message& message) {
  for (const std::string& warning : warnings) message.add_warnings(warning);
}

Clock::time_point SecondsFromNow(double seconds) {
  return Clock::now() +
         std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

}  // namespace

Service::Service(const Options& options)
    : options_(options),
      memory_(std::make_shared<MemoryBudget>(options.memory_bytes)),
      scheduler_(options.workers, options.queue_length) {}

absl::Status Service::CheckLoad(const v1::LoadModelRequest& header) const {
  return registry_.CheckAdd(header.name(), header.replace());
}

absl::StatusOr<v1::LoadModelResponse> Service::LoadModel(const v1::LoadModelRequest& header,
                                                         std::string_view bytes) {
  BRACKET_RETURN_IF_ERROR(CheckLoad(header));
  const std::string file_name = header.file_name().empty() ? "data" : header.file_name();
  BRACKET_ASSIGN_OR_RETURN(Parsed<Model> graph, ReadModel(bytes, file_name));
  BRACKET_RETURN_IF_ERROR(CheckNames(graph.value, file_name));
  v1::LoadModelResponse response;
  *response.mutable_model() = ModelMessage(header.name(), graph.value);
  AddWarnings(graph.warnings, response);
  auto compiled = std::make_shared<const CompiledModel>(
      std::move(graph.value),
      CompiledModel::Options{.memory = memory_, .long_lived = options_.long_lived});
  BRACKET_RETURN_IF_ERROR(registry_.Add({response.model(), std::move(compiled)}, header.replace()));
  return response;
}

absl::Status Service::UnloadModel(const std::string& name) { return registry_.Remove(name); }

absl::StatusOr<v1::ListModelsResponse> Service::ListModels(
    const v1::ListModelsRequest& request) const {
  if (request.page_size() < 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("page_size: ", request.page_size(), " is negative"));
  }
  const int size =
      request.page_size() == 0 ? kLargestPage : std::min(request.page_size(), kLargestPage);
  std::vector<v1::Model> models = registry_.List(request.page_token(), size + 1);
  v1::ListModelsResponse response;
  if (models.size() > size) {
    models.pop_back();
    response.set_next_page_token(models.back().name());
  }
  response.mutable_models()->Add(models.begin(), models.end());
  return response;
}

absl::StatusOr<v1::ModelDescription> Service::DescribeModel(const std::string& name,
                                                            const Caller& caller) {
  BRACKET_ASSIGN_OR_RETURN(const ModelHandle model, registry_.Find(name));
  ActiveCalls::Call call(calls_);
  const Stop in_time(call.stop(), SecondsBeforeDeadline(caller.seconds_left));
  v1::ModelDescription description;
  const auto describe = [&] {
    description = DescriptionMessage(model.summary, model.compiled->definition(),
                                     model.compiled->Describe(in_time));
    return absl::OkStatus();
  };
  BRACKET_RETURN_IF_ERROR(RunJob(describe, call.stop(), in_time.SecondsLeft(), caller));
  return description;
}

absl::StatusOr<v1::CompileModelResponse> Service::CompileModel(const v1::Query& request,
                                                               const Caller& caller) {
  BRACKET_ASSIGN_OR_RETURN(const Accepted accepted, Accept(request, caller));
  ActiveCalls::Call call(calls_);
  v1::CompileModelResponse response;
  const auto compile = [&] {
    const auto heuristic = accepted.model->Compile(accepted.AsOfNow(), call.stop());
    if (heuristic.ok()) *response.mutable_heuristic() = HeuristicMessage(*heuristic);
    return heuristic.status();
  };
  BRACKET_RETURN_IF_ERROR(
      RunJob(compile, call.stop(), accepted.query.value.limits.seconds, caller));
  AddWarnings(accepted.query.warnings, response);
  return response;
}

absl::StatusOr<v1::BucketErrors> Service::GetBucketErrors(const v1::Query& request,
                                                          const Caller& caller) {
  BRACKET_ASSIGN_OR_RETURN(const Accepted accepted, Accept(request, caller));
  ActiveCalls::Call call(calls_);
  v1::BucketErrors errors;
  const auto measure = [&] {
    const auto report = accepted.model->BucketErrors(accepted.AsOfNow(), call.stop());
    if (report.ok()) errors = BucketErrorsMessage(*report, accepted.model->definition());
    return report.status();
  };
  BRACKET_RETURN_IF_ERROR(
      RunJob(measure, call.stop(), accepted.query.value.limits.seconds, caller));
  AddWarnings(accepted.query.warnings, errors);
  return errors;
}

absl::StatusOr<v1::Update> Service::Solve(const v1::Query& request, const Caller& caller,
                                          const UpdateSink& on_running) {
  BRACKET_ASSIGN_OR_RETURN(const Accepted accepted, Accept(request, caller));
  const Query& query = accepted.query.value;
  const Model& graph = accepted.model->definition();
  BRACKET_ASSIGN_OR_RETURN(const std::unique_ptr<Solver> solver,
                           Solver::Create(accepted.model, query));
  ActiveCalls::Call call(calls_);
  v1::Update heading;
  heading.set_query_id(call.id());
  heading.set_model(request.model());
  heading.set_task(request.task());
  AddWarnings(accepted.query.warnings, heading);

  std::optional<UpdateStream> stream;
  std::function<void()> on_change;
  if (on_running) {
    stream.emplace(*solver, DetailSize(query, graph), [&](const Answer& answer) {
      on_running(UpdateMessage(heading, answer, query, graph));
    });
    on_change = [&] { stream->NoteChange(); };
  }
  absl::StatusOr<Answer> last;
  const auto solve = [&] {
    last = solver->Run(call.stop(), on_change);
    return last.status();
  };
  BRACKET_RETURN_IF_ERROR(
      RunJob(solve, call.stop(), query.limits.seconds, caller, stream ? &*stream : nullptr));
  return UpdateMessage(std::move(heading), *last, query, graph);
}

absl::Status Service::StopQuery(const std::string& query_id) {
  if (calls_.StopOne(query_id)) return absl::OkStatus();
  return absl::NotFoundError(absl::StrCat("query_id: ", Quoted(query_id), " is not running"));
}

Query Service::Accepted::AsOfNow() const {
  Query rest = query.value;
  // A negative limit stays, for the solver to refuse.
  rest.limits.seconds -= std::min(SecondsSince(time), std::max(0.0, rest.limits.seconds));
  return rest;
}

absl::StatusOr<Service::Accepted> Service::Accept(const v1::Query& request,
                                                  const Caller& caller) const {
  if (calls_.all_stopped()) return absl::UnavailableError("the server is shutting down");
  const Clock::time_point now = Clock::now();
  BRACKET_ASSIGN_OR_RETURN(ModelHandle model, registry_.Find(request.model()));
  // On a server, one query leaves room for others and for what the models keep.
  const Limits defaults{.threads = options_.threads,
                        .memory_bytes = options_.memory_bytes / (options_.long_lived ? 2 : 1)};
  BRACKET_ASSIGN_OR_RETURN(Parsed<Query> query,
                           ReadQuery(request, model.compiled->definition(), defaults));
  Limits& limits = query.value.limits;
  limits.seconds = std::min(limits.seconds, SecondsBeforeDeadline(caller.seconds_left));
  limits.threads = std::min(limits.threads, options_.threads);
  limits.memory_bytes = std::min(limits.memory_bytes, options_.memory_bytes);
  return Accepted{std::move(model.compiled), std::move(query), now};
}

absl::Status Service::RunJob(const std::function<absl::Status()>& work, Stop& stop, double seconds,
                             const Caller& caller, UpdateStream* stream) {
  absl::Status status;
  const auto run = [&] { status = CatchBadAlloc(work); };
  Job job(run);
  if (stream != nullptr) stream->Attach(job);
  const Stop patience(stop, seconds);
  BRACKET_RETURN_IF_ERROR(scheduler_.Submit(job));
  // The job uses this frame, so an early return or an exception has to end it first.
  absl::Cleanup abandon = [&] {
    stop.Request();
    if (scheduler_.Withdraw(job)) return;
    while (!job.WaitUntil(SecondsFromNow(1))) continue;
  };
  for (double wait = kPollSeconds; !job.WaitUntil(SecondsFromNow(wait));) {
    if (caller.gone()) return absl::CancelledError("the call was cancelled");
    if (patience.Reached() && scheduler_.Withdraw(job)) {
      run();
      break;
    }
    if (stream != nullptr) wait = std::min(kPollSeconds, stream->SendIfDue());
  }
  std::move(abandon).Cancel();
  return status;
}

}  // namespace bracket::server
