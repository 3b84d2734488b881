#include "tests/soak/mixed_client.h"

#include <cmath>
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "tests/server/test_server.h"

namespace bracket::test {
namespace {

using absl::StatusCode;

constexpr const char* kChecked = "updates checked";

}  // namespace

void Tally::Count(const std::string& what, int64_t count) {
  const std::lock_guard lock(mutex_);
  counts_[what] += count;
}

void Tally::Fault(const std::string& what) {
  const std::lock_guard lock(mutex_);
  if (++faults_ <= 20) std::fprintf(stderr, "FAULT %s\n", what.c_str());
}

bool Tally::Report() const {
  const std::lock_guard lock(mutex_);
  for (const auto& [what, count] : counts_) std::printf("%9ld  %s\n", count, what.c_str());
  std::printf("%9d  faults\n", faults_);
  return faults_ == 0 && counts_.contains(kChecked);
}

void MixedClient::Run() {
  while (!end_.Reached()) {
    const int roll = random_.Below(100);
    if (roll < 55) {
      AskEasy();
    } else if (roll < 75) {
      AskHard(static_cast<Reader>(std::max(0, random_.Below(6) - 2)), /*named=*/roll >= 71);
    } else if (roll < 80) {
      AskBatch();
    } else if (roll < 82) {
      Compile();
    } else if (roll < 85) {
      Churn();
    } else if (roll < 87) {
      Watch();
    } else {
      AskBadly();
    }
    Pause(0.1 * random_.Uniform());
  }
}

void MixedClient::AskEasy() {
  KnownCase& known = Pick(book_.easy);
  grpc::ClientContext context;
  v1::Update last;
  const absl::Status status = FromGrpc(stub_->Solve(&context, known.query(), &last));
  Expect("easy query", status);
  if (!status.ok()) return;
  Check(known, last);
  if (last.outcome() != v1::OUTCOME_SOLVED)
    tally_.Fault("an easy query was not solved: " + last.ShortDebugString().substr(0, 300));
}

void MixedClient::AskHard(Reader reader, bool named) {
  KnownCase& known = Pick(book_.hard);
  v1::Query query = WithRandomTime(known.query());
  if (named) {
    constexpr v1::Algorithm kForMpe[] = {v1::ALGORITHM_BE, v1::ALGORITHM_MBE_MM, v1::ALGORITHM_AOBB,
                                         v1::ALGORITHM_AOBF};
    constexpr v1::Algorithm kForSums[] = {v1::ALGORITHM_CTE, v1::ALGORITHM_WMB, v1::ALGORITHM_IJGP,
                                          v1::ALGORITHM_WMB_IS};
    const auto& algorithms = query.task() == v1::TASK_MPE ? kForMpe : kForSums;
    query.mutable_settings()->set_algorithm(algorithms[random_.Below(4)]);
    return Expect("named algorithm", Stream(known, query, Reader::kPrompt),
                  StatusCode::kResourceExhausted);
  }
  constexpr const char* kActions[] = {"hard query", "stalled reader", "cancelled query",
                                      "stopped query"};
  Expect(kActions[static_cast<int>(reader)], Stream(known, query, reader),
         reader == Reader::kCancels ? StatusCode::kCancelled : StatusCode::kOk);
}

void MixedClient::AskBatch() {
  KnownCase& known = Pick(book_.easy);
  v1::BatchRequest request;
  *request.mutable_query() = known.query();
  request.mutable_query()->clear_observations();
  request.add_columns(known.query().observations(0).variable());
  for (int i = 0; i < 50; ++i)
    request.add_cases()->add_states(known.query().observations(0).state());
  grpc::ClientContext context;
  const auto stream = stub_->SolveBatch(&context);
  stream->WriteLast(request, {});
  int answers = 0;
  for (v1::BatchResponse response; stream->Read(&response); answers += response.updates_size()) {
    for (const v1::Update& update : response.updates()) Check(known, update);
  }
  const absl::Status status = FromGrpc(stream->Finish());
  Expect("batch", status);
  if (status.ok() && answers != request.cases_size()) tally_.Fault("a batch lost cases");
}

void MixedClient::Compile() {
  grpc::ClientContext context;
  v1::CompileModelResponse response;
  const v1::Query query = WithRandomTime(Pick(book_.hard).query());
  Expect("compilation", FromGrpc(stub_->CompileModel(&context, query, &response)),
         StatusCode::kDeadlineExceeded);
}

void MixedClient::Churn() {
  const absl::Status loaded = UploadFile(*stub_, name_, book_.churn).status();
  Expect("load", loaded);
  if (!loaded.ok()) return;
  KnownCase known({WithRandomTime(MakeQuery(name_, v1::TASK_PR)), 0, 0});
  // The unload comes while the query runs, or just before.
  std::jthread query([&] {
    Expect("query on a passing model", Stream(known, known.query(), Reader::kPrompt),
           StatusCode::kNotFound);
  });
  Pause(0.3);
  grpc::ClientContext context;
  v1::UnloadModelRequest request;
  v1::UnloadModelResponse response;
  request.set_name(name_);
  Expect("unload", FromGrpc(stub_->UnloadModel(&context, request, &response)));
}

void MixedClient::AskBadly() {
  v1::Query query = Pick(book_.easy).query();
  const int kind = random_.Below(6);
  if (kind == 0) query.set_model(std::string(100'000, '\n'));
  if (kind == 1) query.set_task(static_cast<v1::Task>(99));
  if (kind == 2) query.mutable_observations(0)->set_state("no such state");
  if (kind == 3) query.mutable_limits()->set_gap_nats(NAN);
  if (kind == 4) query.set_top(-1);
  grpc::ClientContext context;
  v1::Update last;
  const absl::Status status =
      kind == 5 ? UploadFile(*stub_, name_, book_.churn.substr(0, random_.Below(1 << 20))).status()
                : FromGrpc(stub_->Solve(&context, query, &last));
  if (status.ok()) tally_.Fault(absl::StrCat("a bad request of kind ", kind, " was answered"));
  Expect("bad request", status, kind == 0 ? StatusCode::kNotFound : StatusCode::kInvalidArgument);
}

void MixedClient::Watch() {
  grpc::ClientContext context;
  const auto stream = stub_->Watch(&context, {});
  Pause(3 * random_.Uniform());  // stalled
  context.TryCancel();
  for (v1::Update update; stream->Read(&update);) continue;
  Expect("stalled watcher", FromGrpc(stream->Finish()), StatusCode::kCancelled);
}

absl::Status MixedClient::Stream(KnownCase& known, const v1::Query& query, Reader reader) {
  grpc::ClientContext context;
  const auto stream = stub_->StreamSolve(&context, query);
  if (reader == Reader::kStalled) Pause(10 * random_.Uniform());
  const int patience = reader == Reader::kPrompt ? 0 : random_.Below(10);
  v1::Update before;
  int count = 0;
  for (v1::Update update; stream->Read(&update); before.Swap(&update), ++count) {
    Check(known, update);
    if (count > 0 &&
        (update.log_lower() < before.log_lower() || update.log_upper() > before.log_upper()))
      tally_.Fault(query.model() + ": a bound loosened");
    if (count == patience && reader == Reader::kCancels) context.TryCancel();
    if (count == patience && reader == Reader::kStops) {
      grpc::ClientContext stopping;
      v1::StopQueryRequest request;
      v1::StopQueryResponse response;
      request.set_query_id(update.query_id());
      Expect("stop", FromGrpc(stub_->StopQuery(&stopping, request, &response)),
             StatusCode::kNotFound);
    }
  }
  absl::Status status = FromGrpc(stream->Finish());
  if (!status.ok()) return status;
  if (before.outcome() <= v1::OUTCOME_RUNNING) tally_.Fault("a stream had no last update");
  tally_.Count("streams that ended with " + (before.outcome() == v1::OUTCOME_STOPPED
                                                 ? v1::StopReason_Name(before.stop_reason())
                                                 : v1::Outcome_Name(before.outcome())));
  return status;
}

void MixedClient::Check(KnownCase& known, const v1::Update& update) {
  tally_.Count(kChecked);
  if (const std::string fault = known.Check(update); !fault.empty()) {
    tally_.Fault(absl::StrCat(update.model(), " ", v1::Task_Name(update.task()), " by ",
                              update.method(), ": ", fault));
  }
}

void MixedClient::Expect(const std::string& action, const absl::Status& status,
                         StatusCode excused) {
  tally_.Count(action + ": " + absl::StatusCodeToString(status.code()));
  const bool busy =
      absl::IsUnavailable(status) && status.message().find("busy") != absl::string_view::npos;
  if (!status.ok() && !busy && status.code() != excused)
    tally_.Fault(action + ": " + status.ToString());
}

KnownCase& MixedClient::Pick(std::deque<KnownCase>& cases) {
  return cases[random_.Below(static_cast<int>(cases.size()))];
}

// Mostly short, and now and then long enough for the largest tables.
v1::Query MixedClient::WithRandomTime(v1::Query query) {
  const double seconds =
      std::min(0.1 * std::pow(200, random_.Uniform()), std::max(0.1, end_.SecondsLeft()));
  *query.mutable_limits() = MakeQuery("", query.task(), seconds).limits();
  return query;
}

void MixedClient::Pause(double seconds) const {
  std::this_thread::sleep_for(std::chrono::duration<double>(std::min(seconds, end_.SecondsLeft())));
}

}  // namespace bracket::test
