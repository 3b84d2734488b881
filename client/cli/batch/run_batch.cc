#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <set>

#include "client/cli/batch/case_reader.h"
#include "client/cli/batch/result_writer.h"
#include "client/cli/batch/tally.h"
#include "client/cli/commands.h"
#include "client/cli/interrupt.h"
#include "client/cli/model_names.h"
#include "client/cli/output_file.h"
#include "client/cli/request.h"
#include "client/cli/text.h"
#include "server/errors.h"
#include "server/names.h"

namespace bracket::cli {
namespace {

absl::StatusOr<ResultTable::Shape> ShapeOf(const v1::Query& query, const Model& names,
                                           const Header& header, Client& client) {
  ResultTable::Shape shape{.task = query.task(), .id = header.id};
  server::NameFinder finder(names);
  std::set<int> wanted;
  for (const std::string& name : query.variables()) {
    BRACKET_ASSIGN_OR_RETURN(const int variable,
                             server::InField("variables", finder.Variable(name)));
    wanted.insert(variable);
  }
  for (int variable = 0; variable < names.variable_count(); ++variable) {
    if (wanted.empty() || wanted.contains(variable)) shape.variables.push_back(variable);
  }
  if (query.task() != v1::TASK_MPE) return shape;
  BRACKET_ASSIGN_OR_RETURN(const std::vector<v1::Model> models, client.ListModels({}));
  for (const v1::Model& model : models) {
    if (model.name() == query.model()) shape.costs = model.objective() != v1::OBJECTIVE_UNSPECIFIED;
  }
  return shape;
}

// `file_bytes` is 0 for a pipe.
absl::Status AnswerRows(const v1::Query& query, const Header& header, LineReader& lines,
                        int64_t file_bytes, Client& client, ResultWriter& writer, Tally& tally) {
  constexpr double kRedrawSeconds = 0.1;
  CaseReader reader(lines, header);
  std::stop_source cancel;
  const std::stop_callback on_interrupt(StopOnInterrupt(), [&] { cancel.request_stop(); });
  LiveLine progress;
  Clock::time_point drawn;
  absl::Status written;
  const auto sink = [&](const Client::Updates& updates) {
    if (!written.ok()) return;
    for (const v1::Update& answered : updates) {
      const v1::Update& update = reader.Complete(answered);
      if (tally.rows() == 0) PrintWarnings(update);
      tally.Count(update);
      writer.Add(update);
    }
    if (writer.terminal()) progress.Erase();
    written = writer.Flush();
    if (!written.ok()) cancel.request_stop();
    if (!writer.terminal() && SecondsSince(drawn) < kRedrawSeconds) return;
    progress.Show(tally.ProgressText(reader.EstimateCases(file_bytes)));
    drawn = Clock::now();
  };
  const auto source = [&](Client::Cases& cases) { return reader.Read(cases); };
  absl::Status status =
      client.SolveBatch(query, header.variables, source, sink, {.cancel = cancel.get_token()});
  BRACKET_RETURN_IF_ERROR(written);
  if (!status.ok()) return cancel.stop_requested() ? absl::CancelledError("interrupted") : status;
  BRACKET_RETURN_IF_ERROR(lines.status());
  return writer.Flush();
}

absl::StatusOr<std::unique_ptr<OutputFile>> OpenOutput(const Arguments& arguments) {
  const std::string& path = arguments.output_path;
  if (path.empty()) return nullptr;
  BRACKET_RETURN_IF_ERROR(
      CheckNotInput(path, arguments.input_path == "-" ? "/dev/stdin" : arguments.input_path));
  if (arguments.server.empty()) BRACKET_RETURN_IF_ERROR(CheckNotInput(path, arguments.model));
  for (const std::string& input : {arguments.evidence_path, arguments.order_path})
    BRACKET_RETURN_IF_ERROR(CheckNotInput(path, input));
  return OutputFile::Open(path);
}

}  // namespace

absl::StatusOr<ExitStatus> RunBatch(const Arguments& arguments, Client& client) {
  const std::string& path = arguments.input_path;
  // The program ends with the batch, so this is never closed.
  const int input = path == "-" ? STDIN_FILENO : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat facts = {};
  if (input < 0 || fstat(input, &facts) != 0) {
    return absl::FailedPreconditionError(absl::StrCat(path, ": ", std::strerror(errno)));
  }
  LineReader lines(input, path == "-" ? "standard input" : ValidUtf8(path));

  BRACKET_ASSIGN_OR_RETURN(const v1::Query query, MakeQuery(arguments, client));
  BRACKET_ASSIGN_OR_RETURN(const Model names, AskNames(client, query.model()));
  BRACKET_ASSIGN_OR_RETURN(
      const Parsed<Header> header,
      ReadHeader(lines, names, {arguments.id_column, arguments.ignored_columns}));
  for (const std::string& warning : header.warnings) Complain("warning: " + warning);
  std::optional<ResultTable> table;
  if (arguments.format == Format::kCsv) {
    BRACKET_ASSIGN_OR_RETURN(auto shape, ShapeOf(query, names, header.value, client));
    table.emplace(names, std::move(shape));
  }
  BRACKET_ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> file, OpenOutput(arguments));

  ResultWriter writer(arguments.format, std::move(table), file.get());
  Tally tally;
  absl::Status status =
      AnswerRows(query, header.value, lines, facts.st_size, client, writer, tally);
  if (status.ok() && file) status = file->Commit();
  if (!status.ok()) {
    const std::string partial = file && tally.rows() > 0 ? file->KeepPartial() : "";
    if (!partial.empty()) Complain("the results so far are in " + partial);
    return status;
  }
  return tally.Conclude();
}

}  // namespace bracket::cli
