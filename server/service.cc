#include "server/service.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/runtime/kept.h"
#include "server/batch_call.h"
#include "server/errors.h"
#include "server/requests.h"
#include "server/responses.h"
#include "server/solve_call.h"

namespace bracket::server {

Service::Service(const Options& options)
    : options_(options),
      memory_(options.memory_bytes, options.long_lived),
      catalog_(memory_, options.models_folder, options.observer),
      admission_(catalog_.registry(), memory_, options.threads,
                 {.workers = options.workers,
                  .queue_length = options.queue_length,
                  .memory = memory_.budget()}),
      instance_id_(admission_.calls().NewId()) {}

absl::StatusOr<v1::LoadModelResponse> Service::LoadModel(const v1::LoadModelRequest& header,
                                                         std::string_view bytes,
                                                         const Caller& caller) {
  if (!serving()) return catalog_.RefuseLoad(header.name(), admission_.CheckOpen(), caller);
  return catalog_.Load(header, bytes, caller);
}

absl::StatusOr<std::unique_ptr<Upload>> Service::BeginUpload(v1::LoadModelRequest header,
                                                             const Caller& caller) {
  absl::Status status = admission_.CheckOpen();
  status.Update(catalog_.CheckLoad(header));
  if (!status.ok()) return catalog_.RefuseLoad(header.name(), status, caller);
  return std::make_unique<Upload>(catalog_, memory_, std::move(header), caller);
}

absl::Status Service::UnloadModel(const std::string& name, const Caller& caller) {
  BRACKET_RETURN_IF_ERROR(admission_.CheckOpen());
  return catalog_.Unload(name, caller);
}

absl::StatusOr<v1::ListModelsResponse> Service::ListModels(
    const v1::ListModelsRequest& request) const {
  constexpr int kLargestPage = 1000;
  BRACKET_ASSIGN_OR_RETURN(const int size, ReadPageSize(request.page_size(), kLargestPage));
  std::vector<v1::Model> models = catalog_.registry().List(request.page_token(), size + 1);
  v1::ListModelsResponse response;
  if (models.size() > size) {
    models.pop_back();
    response.set_next_page_token(models.back().name());
  }
  response.mutable_models()->Add(models.begin(), models.end());
  return response;
}

absl::StatusOr<v1::ListVariablesResponse> Service::ListVariables(
    const v1::ListVariablesRequest& request) const {
  BRACKET_ASSIGN_OR_RETURN(const ModelHandle model, catalog_.registry().Find(request.model()));
  return VariablesPage(request, model->compiled->definition());
}

absl::StatusOr<v1::ModelDescription> Service::DescribeModel(const std::string& name,
                                                            const Caller& caller) {
  BRACKET_RETURN_IF_ERROR(admission_.CheckOpen());
  BRACKET_ASSIGN_OR_RETURN(const ModelHandle model, catalog_.registry().Find(name));
  const Model& definition = model->compiled->definition();
  ActiveCalls::Call call(admission_.calls(), admission_.calls().NewId());
  const Stop in_time(call.stop(), SecondsBeforeDeadline(caller.seconds_left));
  v1::ModelDescription description;
  // It is brief, so it does not give way.
  const auto describe = [&](const Stop& /*turn*/) {
    description =
        DescriptionMessage(model->summary, definition, model->compiled->Describe(in_time));
    return absl::OkStatus();
  };
  BRACKET_RETURN_IF_ERROR(
      admission_.Run({describe, definition, call.stop(), in_time.SecondsLeft()}, caller));
  return description;
}

template <typename Response, typename Compile>
absl::StatusOr<Response> Service::RunCompilation(QueryEvent::Call kind, const v1::Query& request,
                                                 const Caller& caller, const Compile& compile) {
  QueryReport report = StartReport(kind, request, caller);
  const absl::StatusOr<Accepted> accepted = admission_.Accept(request, caller);
  if (!accepted.ok()) return report.Fail(accepted.status());
  ActiveCalls::Call call(admission_.calls(), report.id());
  const double seconds = accepted->query.value.limits.seconds;
  absl::StatusOr<Response> response;
  const auto run = [&](const Stop& turn) {
    Query rest = accepted->query.value;
    // A negative limit stays, for the solver to refuse.
    rest.limits.seconds -= std::min(report.seconds(), std::max(0.0, seconds));
    response = compile(*accepted->model->compiled, rest, turn);
    return response.status();
  };
  const absl::Status status = admission_.Run(
      {run, accepted->definition(), call.stop(), seconds, /*admitted=*/false, &report}, caller);
  if (!status.ok()) return report.Fail(serving() ? status : admission_.CheckOpen());
  response->mutable_warnings()->Add(accepted->query.warnings.begin(),
                                    accepted->query.warnings.end());
  report.Finish(nullptr);
  return response;
}

absl::StatusOr<v1::CompileModelResponse> Service::CompileModel(const v1::Query& request,
                                                               const Caller& caller) {
  const auto compile = [](const CompiledModel& model, const Query& query,
                          const Stop& stop) -> absl::StatusOr<v1::CompileModelResponse> {
    BRACKET_ASSIGN_OR_RETURN(const HeuristicSummary heuristic, model.Compile(query, stop));
    v1::CompileModelResponse response;
    *response.mutable_heuristic() = HeuristicMessage(heuristic);
    return response;
  };
  return RunCompilation<v1::CompileModelResponse>(QueryEvent::Call::kCompile, request, caller,
                                                  compile);
}

absl::StatusOr<v1::BucketErrors> Service::GetBucketErrors(const v1::Query& request,
                                                          const Caller& caller) {
  const auto measure = [](const CompiledModel& model, const Query& query,
                          const Stop& stop) -> absl::StatusOr<v1::BucketErrors> {
    BRACKET_ASSIGN_OR_RETURN(const BucketErrorReport errors, model.BucketErrors(query, stop));
    return BucketErrorsMessage(errors, model.definition());
  };
  return RunCompilation<v1::BucketErrors>(QueryEvent::Call::kBucketErrors, request, caller,
                                          measure);
}

absl::StatusOr<v1::Update> Service::Solve(const v1::Query& request, const Caller& caller,
                                          const UpdateSink& on_running) {
  QueryReport report = StartReport(QueryEvent::Call::kSolve, request, caller);
  absl::StatusOr<v1::Update> last =
      CatchBadAlloc([&] { return RunSolveCall(admission_, request, caller, on_running, report); });
  if (!last.ok()) return report.Fail(last.status());
  return last;
}

absl::Status Service::SolveBatch(const BatchSource& read, const BatchSink& write,
                                 const Caller& caller) {
  v1::BatchRequest first;
  if (!read(first) || !first.has_query())
    return absl::InvalidArgumentError("query: the first request of a batch must have one");
  const v1::Query query = first.query();
  QueryReport report = StartReport(QueryEvent::Call::kBatch, query, caller);
  const absl::Status status = CatchBadAlloc([&] {
    return RunBatchCall(admission_, memory_, std::move(first), read, write, caller, report);
  });
  return status.ok() ? status : report.Fail(status);
}

absl::Status Service::StopQuery(const std::string& query_id) {
  if (admission_.calls().StopOne(query_id)) return absl::OkStatus();
  return absl::NotFoundError(absl::StrCat("query_id: ", Quoted(query_id), " is not running"));
}

absl::Status Service::Watch(const v1::WatchRequest& request, const Caller& caller,
                            const WatchHub::Send& send) {
  return watch_hub_.Watch(request, caller.gone, send);
}

v1::ServerStatus Service::GetStatus() const {
  const Scheduler::Load load = admission_.load();
  v1::ServerStatus status;
  status.set_version(BRACKET_VERSION);
  status.set_instance_id(instance_id_);
  status.set_uptime_seconds(SecondsSince(start_));
  status.set_memory_limit_bytes(options_.memory_bytes);
  status.set_memory_used_bytes(memory_.budget()->used());
  status.set_model_bytes(memory_.model_bytes());
  status.set_compiled_bytes(memory_.budget()->shelf()->counts().bytes);
  status.set_model_count(catalog_.registry().size());
  status.set_thread_count(options_.threads);
  status.set_worker_count(options_.workers);
  status.set_running_count(load.running);
  status.set_queued_count(load.queued);
  status.set_queue_limit(options_.queue_length);
  status.set_answered_count(answered_);
  return status;
}

std::string Service::MetricsText() const {
  return options_.observer ? options_.observer->MetricsText(*this) : "";
}

void Service::Shutdown() {
  watch_hub_.Close();
  admission_.calls().StopAll();
}

int Service::active_jobs() const {
  const Scheduler::Load load = admission_.load();
  return load.running + load.queued;
}

QueryReport Service::StartReport(QueryEvent::Call call, const v1::Query& request,
                                 const Caller& caller) {
  return {{options_.long_lived ? &watch_hub_ : nullptr, options_.observer, answered_},
          call,
          admission_.calls().NewId(),
          request,
          caller};
}

}  // namespace bracket::server
