#include "absl/strings/str_format.h"
#include "client/cli/answer_text.h"
#include "client/cli/commands.h"
#include "client/cli/interrupt.h"
#include "client/cli/model_text.h"
#include "client/cli/request.h"
#include "client/cli/text.h"
#include "server/errors.h"

namespace bracket::cli {
namespace {

std::string WatchedText(const v1::Update& update) {
  const std::string state =
      update.outcome() == v1::OUTCOME_RUNNING
          ? ProgressText(update)
          : absl::StrFormat("%5.1f s  %s", update.elapsed_seconds(), SummaryText(update));
  return Printable(absl::StrFormat("%s  %s  %s  %s", update.query_id(), update.model(),
                                   Spelling(update.task()), state)) +
         "\n";
}

// A column for each replica, since there are few of them and many figures.
std::string StatusText(const std::vector<ReplicaStatus>& replicas) {
  Rows rows;
  for (const ReplicaStatus& replica : replicas) {
    const v1::ServerStatus& status = *replica.status;
    const auto share = [](const std::string& part, const std::string& whole) {
      return absl::StrCat(part, " of ", whole);
    };
    const Rows column = {
        {"server", replica.address},
        {"version", status.version()},
        {"up for", CountText(static_cast<int64_t>(status.uptime_seconds())) + " s"},
        {"memory",
         share(BytesText(status.memory_used_bytes()), BytesText(status.memory_limit_bytes()))},
        {"models", CountText(status.model_count()) + " in " + BytesText(status.model_bytes())},
        {"compiled", BytesText(status.compiled_bytes())},
        {"threads", CountText(status.thread_count())},
        {"running", share(CountText(status.running_count()), CountText(status.worker_count()))},
        {"queued", share(CountText(status.queued_count()), CountText(status.queue_limit()))},
        {"answered", CountText(status.answered_count())}};
    for (size_t i = 0; i < column.size(); ++i) {
      if (i == rows.size()) rows.push_back({column[i][0]});
      rows[i].push_back(column[i][1]);
    }
  }
  return TableText(rows);
}

std::string StatusJson(const ReplicaStatus& replica) {
  std::string json = R"({"address":)";
  server::AppendJsonString(replica.address, json);
  return json + "," + server::JsonLine(*replica.status).substr(1);
}

}  // namespace

absl::StatusOr<ExitStatus> RunLoad(const Arguments& arguments, Client& client) {
  return Show(LoadFile(client, arguments.model, arguments.input_path, arguments.replace),
              arguments.format, LoadedText);
}

absl::StatusOr<ExitStatus> RunUnload(const Arguments& arguments, Client& client) {
  BRACKET_RETURN_IF_ERROR(client.UnloadModel(ValidUtf8(arguments.model), {}));
  Print("Unloaded " + arguments.model + "\n");
  return kAnswered;
}

absl::StatusOr<ExitStatus> RunList(const Arguments& arguments, Client& client) {
  return Show(client.ListModels({}), arguments.format, ModelsText);
}

absl::StatusOr<ExitStatus> RunWatch(const Arguments& arguments, Client& client) {
  const auto print = [&](const v1::Update& update) {
    Print(arguments.format == Format::kJson ? server::JsonLine(update) : WatchedText(update));
  };
  const absl::Status status = client.Watch(arguments.watch, print, {.cancel = StopOnInterrupt()});
  if (status.ok() || absl::IsCancelled(status)) return kAnswered;
  return status;
}

absl::StatusOr<ExitStatus> RunStatus(const Arguments& arguments, Client& client) {
  std::vector<ReplicaStatus> reached;
  std::vector<absl::Status> errors;
  for (const ReplicaStatus& replica : client.GetStatus({})) {
    if (replica.status.ok()) {
      reached.push_back(replica);
    } else {
      errors.push_back(replica.status.status());
    }
  }
  if (arguments.format == Format::kJson) {
    for (const ReplicaStatus& replica : reached) Print(StatusJson(replica));
  } else {
    Print(StatusText(reached));
  }
  if (errors.empty()) return kAnswered;
  for (size_t i = 0; i + 1 < errors.size(); ++i) Complain(std::string(errors[i].message()));
  return errors.back();
}

absl::StatusOr<ExitStatus> RunHealth(Client& client) {
  const absl::Status health = client.CheckHealth({.timeout = std::chrono::milliseconds(2500)});
  if (!health.ok()) {
    // Docker reserves the exit status 2.
    Complain(std::string(health.message()));
    return kFailed;
  }
  Print("serving\n");
  return kAnswered;
}

}  // namespace bracket::cli
