#include "client/cli/commands.h"
#include "client/cli/output_file.h"
#include "client/cli/request.h"
#include "lib/io/formats.h"
#include "server/errors.h"

namespace bracket::cli {

absl::StatusOr<ExitStatus> RunConvert(const Arguments& arguments) {
  BRACKET_RETURN_IF_ERROR(CheckNotInput(arguments.output_path, arguments.model));
  BRACKET_ASSIGN_OR_RETURN(const FileBytes bytes, ReadInput(arguments.model));
  BRACKET_ASSIGN_OR_RETURN(const Parsed<Model> model, ReadModel(bytes.view(), arguments.model));
  for (const std::string& warning : model.warnings) Complain("warning: " + warning);
  BRACKET_ASSIGN_OR_RETURN(const auto written, WriteModel(model.value, arguments.output_path));
  BRACKET_RETURN_IF_ERROR(WriteFile(arguments.output_path, written.value));
  for (const std::string& note : written.warnings) Complain("note: " + note);
  return kAnswered;
}

}  // namespace bracket::cli
