#include "client/cli/option_errors.h"

#include <map>

#include "client/cli/text.h"

namespace bracket::cli {

std::string InTermsOfOptions(const absl::Status& error, const Arguments& arguments) {
  std::string message(error.message());
  if (absl::IsUnauthenticated(error) && arguments.access.token_path.empty()) {
    return message + "; give one with --token-file";
  }
  if (!absl::IsInvalidArgument(error)) return message;
  for (const std::string& path :
       {arguments.model, arguments.input_path, arguments.output_path, arguments.evidence_path,
        arguments.order_path, arguments.query_path}) {
    if (message.starts_with(path + ":")) return message;
  }
  const std::string field = message.substr(0, message.find_first_of(": "));
  const std::string rest = message.substr(field.size());
  if (arguments.command == Command::kGenerate) {
    return (field == "evidence" ? "--observed" : OptionName(field)) + rest;
  }
  if (field == "variables" && !arguments.query_path.empty()) return arguments.query_path + rest;
  const std::map<std::string, std::string> renamed = {{"observations", "--observe"},
                                                      {"likelihoods", "--likelihood"},
                                                      {"tls_certificate", "--tls-cert"},
                                                      {"token", "--token-file"}};
  if (renamed.contains(field)) return renamed.at(field) + rest;
  const bool is_option = field == "gap" || field == "width" || field == "top" ||
                         field == "variables" || field.starts_with("tls_") ||
                         v1::Settings::descriptor()->FindFieldByName(field) != nullptr;
  return is_option ? OptionName(field) + rest : message;
}

}  // namespace bracket::cli
