#include "client/cli/commands.h"

#include <algorithm>
#include <cmath>

#include "client/cli/answer_text.h"
#include "client/cli/console.h"
#include "client/cli/interrupt.h"
#include "client/cli/model_text.h"
#include "client/cli/text.h"
#include "lib/io/file.h"
#include "lib/io/formats.h"
#include "server/errors.h"
#include "server/json.h"
#include "server/registry.h"

namespace bracket::cli {
namespace {

using server::JsonLine;

constexpr int64_t kLargestRequestFileBytes = 20 << 20;  // three fit in a request
constexpr double kLongestSeconds = 1e9;

template <typename Message>
void PrintWarnings(const Message& message) {
  for (const std::string& warning : message.warnings()) Complain("warning: " + warning);
}

template <typename Message>
absl::StatusOr<ExitStatus> Show(const absl::StatusOr<Message>& result, Format format,
                                std::string (*text)(const Message&)) {
  if (!result.ok()) return result.status();
  if constexpr (requires { result->warnings(); }) PrintWarnings(*result);
  Print(format == Format::kJson ? JsonLine(*result) : text(*result));
  return kAnswered;
}

// Whatever keeps a file from being read, the fault is in the program's input.
absl::StatusOr<FileBytes> ReadInput(const std::string& path, int64_t max_bytes) {
  absl::StatusOr<FileBytes> bytes = FileBytes::Read(path, max_bytes);
  if (bytes.ok()) return bytes;
  return absl::FailedPreconditionError(bytes.status().message());
}

absl::StatusOr<v1::LoadModelResponse> LoadFile(Client& client, const std::string& name,
                                               const std::string& path, bool replace) {
  BRACKET_ASSIGN_OR_RETURN(const FileBytes bytes, ReadInput(path, FileBytes::kMaxBytes));
  v1::LoadModelRequest header;
  header.set_name(ValidUtf8(name));
  header.set_file_name(ValidUtf8(path));
  header.set_replace(replace);
  return client.LoadModel(header, bytes.view(), {});
}

// The name by which the service knows MODEL. A file is loaded first.
absl::StatusOr<std::string> OpenModel(const Arguments& arguments, Client& client) {
  if (!arguments.server.empty()) return ValidUtf8(arguments.model);
  std::string name = ModelNameOfFile(arguments.model).value_or("");
  if (!server::CheckModelName(name).ok()) name = "model";
  BRACKET_ASSIGN_OR_RETURN(const auto loaded, LoadFile(client, name, arguments.model, false));
  PrintWarnings(loaded);
  return name;
}

absl::Status Attach(const std::string& path, v1::File& file) {
  BRACKET_ASSIGN_OR_RETURN(const FileBytes bytes, ReadInput(path, kLargestRequestFileBytes));
  file.set_name(ValidUtf8(path));
  file.set_content(bytes.view().data(), bytes.view().size());
  return absl::OkStatus();
}

absl::StatusOr<v1::Query> MakeQuery(const Arguments& arguments, Client& client,
                                    Clock::time_point start) {
  v1::Query query = arguments.query;
  if (query.has_top() && arguments.format == Format::kUai) {
    return absl::InvalidArgumentError("top: the uai format holds one assignment; use text or json");
  }
  if (!arguments.evidence_path.empty()) {
    BRACKET_RETURN_IF_ERROR(Attach(arguments.evidence_path, *query.mutable_evidence_file()));
  }
  if (!arguments.order_path.empty()) {
    BRACKET_RETURN_IF_ERROR(
        Attach(arguments.order_path, *query.mutable_settings()->mutable_order_file()));
  }
  if (!arguments.query_path.empty()) {
    BRACKET_RETURN_IF_ERROR(Attach(arguments.query_path, *query.mutable_query_file()));
  }
  BRACKET_ASSIGN_OR_RETURN(*query.mutable_model(), OpenModel(arguments, client));
  const double left = std::clamp(arguments.seconds - SecondsSince(start), 0.0, kLongestSeconds);
  google::protobuf::Duration& time = *query.mutable_limits()->mutable_time();
  time.set_seconds(static_cast<int64_t>(left));
  time.set_nanos(static_cast<int>(1e9 * (left - std::floor(left))));
  return query;
}

absl::StatusOr<v1::Update> Follow(const v1::Query& query, Format format, Client& client) {
  LiveLine line;
  bool first = true;
  return client.Solve(query, {.stop = StopOnInterrupt()}, [&](const v1::Update& update) {
    if (std::exchange(first, false)) PrintWarnings(update);
    if (format == Format::kJson) {
      Print(JsonLine(update));
    } else if (update.outcome() == v1::OUTCOME_RUNNING) {
      line.Show(ProgressText(update));
    }
  });
}

absl::StatusOr<ExitStatus> Solve(const v1::Query& query, Format format, Client& client) {
  BRACKET_ASSIGN_OR_RETURN(const v1::Update last, Follow(query, format, client));
  if (format == Format::kText) Print(AnswerText(last));
  if (format == Format::kUai) {
    // This format has no place to say that a result is not exact.
    const std::string text = last.outcome() == v1::OUTCOME_SOLVED ? "" : AnswerText(last);
    if (!text.empty()) Complain(text.substr(0, text.find('\n')));
    Print(UaiResultText(last));
  }
  return last.outcome() == v1::OUTCOME_IMPOSSIBLE ? kImpossible : kAnswered;
}

absl::StatusOr<ExitStatus> List(Format format, Client& client) {
  BRACKET_ASSIGN_OR_RETURN(const std::vector<v1::Model> models, client.ListModels({}));
  if (format == Format::kJson) {
    for (const v1::Model& model : models) Print(JsonLine(model));
  } else {
    Print(ModelsText(models));
  }
  return kAnswered;
}

}  // namespace

absl::StatusOr<ExitStatus> RunCommand(const Arguments& arguments, Client& client,
                                      Clock::time_point start) {
  const Format format = arguments.format;
  if (arguments.command == Command::kList) return List(format, client);
  if (arguments.command == Command::kLoad) {
    return Show(LoadFile(client, arguments.model, arguments.upload_path, arguments.replace), format,
                LoadedText);
  }
  if (arguments.command == Command::kUnload) {
    BRACKET_RETURN_IF_ERROR(client.UnloadModel(ValidUtf8(arguments.model), {}));
    Print("Unloaded " + arguments.model + "\n");
    return kAnswered;
  }

  BRACKET_ASSIGN_OR_RETURN(const v1::Query query, MakeQuery(arguments, client, start));
  if (arguments.command == Command::kSolve) return Solve(query, format, client);
  if (arguments.command == Command::kCompile) {
    return Show(client.CompileModel(query, {}), format, CompiledText);
  }
  if (arguments.bucket_errors) {
    return Show(client.GetBucketErrors(query, {}), format, BucketErrorsText);
  }
  return Show(client.DescribeModel(query.model(), {}), format, DescriptionText);
}

}  // namespace bracket::cli
