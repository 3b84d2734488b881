#include "client/cli/request.h"

#include <algorithm>
#include <cmath>

#include "client/cli/console.h"
#include "client/cli/model_names.h"
#include "client/cli/text.h"
#include "lib/io/compression.h"
#include "lib/io/formats.h"
#include "server/errors.h"
#include "server/registry.h"

namespace bracket::cli {
namespace {

constexpr int64_t kLargestRequestFileBytes = 20 << 20;  // three fit in a request
constexpr double kLongestSeconds = 1e9;

// The name by which the service knows MODEL. A file is loaded first.
absl::StatusOr<std::string> OpenModel(const Arguments& arguments, Client& client) {
  if (!arguments.server.empty()) return ValidUtf8(arguments.model);
  std::string name = ModelNameOfFile(arguments.model).value_or("");
  if (!IsUtf8(name) || !server::CheckModelName(name).ok()) name = "model";
  BRACKET_ASSIGN_OR_RETURN(const auto loaded, LoadFile(client, name, arguments.model, false));
  PrintWarnings(loaded);
  return name;
}

absl::Status Attach(const std::string& path, v1::File& file) {
  BRACKET_ASSIGN_OR_RETURN(const FileBytes bytes, ReadInput(path, kLargestRequestFileBytes));
  std::string storage;
  const absl::StatusOr<std::string_view> text =
      Decompress(bytes.view(), path, kLargestRequestFileBytes, storage);
  if (!text.ok()) return absl::FailedPreconditionError(text.status().message());
  file.set_name(ValidUtf8(path));
  file.set_content(text->data(), text->size());
  return absl::OkStatus();
}

absl::Status AddNames(const Arguments& arguments, Client& client, v1::Query& query) {
  const auto any_has = [](const std::vector<std::string>& texts, char mark, int count) {
    return std::any_of(texts.begin(), texts.end(), [&](const std::string& text) {
      return std::count(text.begin(), text.end(), mark) >= count;
    });
  };
  Model names;  // asked for only if some text can be read in two ways
  if (any_has(arguments.observations, '=', 2) || any_has(arguments.variable_lists, ',', 1)) {
    BRACKET_ASSIGN_OR_RETURN(names, AskNames(client, query.model()));
  }
  for (const std::string& text : arguments.observations) {
    BRACKET_ASSIGN_OR_RETURN(*query.add_observations(), SplitObservation(text, names));
  }
  for (const std::string& text : arguments.variable_lists) {
    for (const std::string& name : SplitVariables(text, names)) query.add_variables(name);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<FileBytes> ReadInput(const std::string& path, int64_t max_bytes) {
  absl::StatusOr<FileBytes> bytes = FileBytes::Read(path, max_bytes);
  if (bytes.ok()) return bytes;
  return absl::FailedPreconditionError(bytes.status().message());
}

absl::StatusOr<v1::LoadModelResponse> LoadFile(Client& client, const std::string& name,
                                               const std::string& path, bool replace) {
  BRACKET_ASSIGN_OR_RETURN(const FileBytes bytes, ReadInput(path));
  v1::LoadModelRequest header;
  header.set_name(ValidUtf8(name));
  header.set_file_name(ValidUtf8(path));
  header.set_replace(replace);
  return client.LoadModel(header, bytes.view(), {});
}

absl::StatusOr<v1::Query> MakeQuery(const Arguments& arguments, Client& client) {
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
  BRACKET_RETURN_IF_ERROR(AddNames(arguments, client, query));
  SetTime(arguments.seconds, query);
  return query;
}

void SetTime(double seconds, v1::Query& query) {
  seconds = std::clamp(seconds, 0.0, kLongestSeconds);
  google::protobuf::Duration& time = *query.mutable_limits()->mutable_time();
  time.set_seconds(static_cast<int64_t>(seconds));
  time.set_nanos(static_cast<int>(1e9 * (seconds - std::floor(seconds))));
}

}  // namespace bracket::cli
