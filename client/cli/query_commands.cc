#include <utility>

#include "client/cli/answer_text.h"
#include "client/cli/commands.h"
#include "client/cli/interrupt.h"
#include "client/cli/model_text.h"
#include "client/cli/request.h"
#include "client/cli/uai_result.h"
#include "server/errors.h"

namespace bracket::cli {
namespace {

absl::StatusOr<v1::Update> Follow(const v1::Query& query, Format format, Client& client) {
  LiveLine line;
  bool first = true;
  return client.Solve(query, {.stop = StopOnInterrupt()}, [&](const v1::Update& update) {
    if (std::exchange(first, false)) PrintWarnings(update);
    if (format == Format::kJson) {
      Print(server::JsonLine(update));
    } else if (update.outcome() == v1::OUTCOME_RUNNING) {
      line.Show(ProgressText(update));
    }
  });
}

absl::StatusOr<ExitStatus> Solve(const v1::Query& query, Format format, Client& client) {
  BRACKET_ASSIGN_OR_RETURN(const v1::Update last, Follow(query, format, client));
  if (format == Format::kText) Print(AnswerText(last, PrintsToTerminal()));
  if (format == Format::kUai) {
    // This format has no place to say that a result is not exact.
    const std::string text = last.outcome() == v1::OUTCOME_SOLVED ? "" : AnswerText(last, false);
    if (!text.empty()) Complain(text.substr(0, text.find('\n')));
    Print(UaiResultText(last));
  }
  return last.outcome() == v1::OUTCOME_IMPOSSIBLE ? kImpossible : kAnswered;
}

absl::StatusOr<ExitStatus> Describe(const std::string& model, const Arguments& arguments,
                                    Client& client) {
  auto shown = Show(client.DescribeModel(model, {}), arguments.format, DescriptionText);
  if (!shown.ok() || !arguments.show_variables) return shown;
  if (arguments.format == Format::kText) Print("\n");
  return Show(client.ListVariables(model, {}), arguments.format, VariablesText);
}

}  // namespace

absl::StatusOr<ExitStatus> RunQuery(const Arguments& arguments, Client& client,
                                    Clock::time_point start) {
  BRACKET_ASSIGN_OR_RETURN(v1::Query query, MakeQuery(arguments, client));
  SetTime(arguments.seconds - SecondsSince(start), query);
  const Format format = arguments.format;
  if (arguments.command == Command::kSolve) return Solve(query, format, client);
  if (arguments.command == Command::kCompile) {
    return Show(client.CompileModel(query, {}), format, CompiledText);
  }
  if (arguments.bucket_errors) {
    return Show(client.GetBucketErrors(query, {}), format, BucketErrorsText);
  }
  return Describe(query.model(), arguments, client);
}

}  // namespace bracket::cli
