#include "client/cli/arguments.h"

#include <array>
#include <iostream>
#include <sstream>
#include <vector>

#include "absl/strings/ascii.h"
#include "client/cli/generate_options.h"
#include "client/cli/option_kinds.h"
#include "client/cli/query_options.h"
#include "client/cli/text.h"
#include "server/command_line.h"

namespace bracket::cli {
namespace {

// Where --server is optional it decides what MODEL means, so there it never comes from the
// environment.
void AddServerOptions(CLI::App& app, Arguments& arguments, bool required) {
  const std::string group = app.option_defaults()->get_group();
  app.option_defaults()->group("Server");
  const auto set = [&](const std::string& address) {
    if (address.find(':') == std::string::npos) {
      throw CLI::ValidationError("--server", "\"" + address + "\" is not HOST:PORT");
    }
    arguments.server = address;
  };
  CLI::Option* server = AddOption<std::string>(
      app, "--server", "HOST:PORT", "Ask this server, or these replicas with commas between", set);
  if (required) server->required()->envname("BRACKET_SERVER");
  Access& access = arguments.access;
  AddFlag(app, "--tls", access.tls, "Use TLS; each option for it implies this")
      ->envname("BRACKET_TLS");
  AddPath(app, "--tls-ca", access.ca_path, "The authorities to trust [the system's]")
      ->envname("BRACKET_TLS_CA");
  AddPath(app, "--tls-cert", access.certificate_path, "This client's certificate")
      ->envname("BRACKET_TLS_CERT");
  AddPath(app, "--tls-key", access.key_path, "The key of that certificate")
      ->envname("BRACKET_TLS_KEY");
  AddText(app, "--tls-name", "NAME", access.tls_name,
          "In the servers' certificates [the first host]")
      ->envname("BRACKET_TLS_NAME");
  AddPath(app, "--token-file", access.token_path, "Holds the bearer token")
      ->envname("BRACKET_TOKEN_FILE");
  app.option_defaults()->group(group);
}

void AddFormatOption(CLI::App& app, Arguments& arguments) {
  const bool batch = arguments.command == Command::kBatch;
  std::vector<std::string> names = {"text", "json"};
  if (batch) names.emplace_back("csv");
  if (arguments.command == Command::kSolve && arguments.query.task() != v1::TASK_MEU)
    names.emplace_back("uai");
  const std::array formats = {Format::kText, Format::kJson, batch ? Format::kCsv : Format::kUai};
  AddChoice(app, "--format", names, "One of",
            [&arguments, formats](int choice) { arguments.format = formats[choice]; });
}

void AddModelOptions(CLI::App& app, Arguments& arguments) {
  AddPositional(app, "MODEL", arguments.model, "A file, or with --server a loaded model's name");
  AddFormatOption(app, arguments);
  AddServerOptions(app, arguments, false);
}

void AddSolveOptions(CLI::App& app, Arguments& arguments, v1::Task task) {
  arguments.query.set_task(task);
  AddModelOptions(app, arguments);
  if (task == v1::TASK_MPE)
    AddField(app, arguments.query, "top", "List this many of the best assignments", "K");
  if (task == v1::TASK_MAR || task == v1::TASK_MMAP) {
    AddPath(app, "--query", arguments.query_path,
            "A count, then variables; in place of --variables");
    AddVariablesOption(app, arguments,
                       task == v1::TASK_MAR ? "The wanted ones [all]" : "The maximised ones")
        ->excludes("--query");
  }
  AddQueryOptions(app, arguments);
}

void AddBatchOptions(CLI::App& app, Arguments& arguments) {
  AddChoice(app, "TASK", {"mpe", "pr", "mar"}, "One of", [&](int choice) {
    arguments.query.set_task(std::array{v1::TASK_MPE, v1::TASK_PR, v1::TASK_MAR}[choice]);
  })->required();
  AddModelOptions(app, arguments);
  AddPositional(app, "ROWS", arguments.input_path,
                "A CSV file with a column for each observed variable, or - for standard input");
  AddText(app, "--id", "COLUMN", arguments.id_column, "Pass this column through to the results");
  AddRepeatable(app, "--ignore", "COLUMN", "Skip this column; repeatable",
                [&](const std::string& name) { arguments.ignored_columns.push_back(name); });
  AddPath(app, "--output", arguments.output_path,
          "For the results; .csv or .jsonl sets the format");
  AddVariablesOption(app, arguments, "mar: the wanted ones [all]");
  AddQueryOptions(app, arguments);
  app.callback([&] {
    if (app.count("--format") > 0) return;
    const std::string path = absl::AsciiStrToLower(arguments.output_path);
    if (path.ends_with(".csv")) arguments.format = Format::kCsv;
    if (path.ends_with(".json") || path.ends_with(".jsonl")) arguments.format = Format::kJson;
  });
}

void AddInfoOptions(CLI::App& app, Arguments& arguments) {
  AddModelOptions(app, arguments);
  AddFlag(app, "--variables", arguments.show_variables, "List the variables and their states too");
  AddFlag(app, "--bucket-errors", arguments.bucket_errors,
          "Show where the MPE heuristic loses its bound, under the options below")
      ->excludes("--variables");
  const size_t general = app.get_options().size();
  AddQueryOptions(app, arguments);
  const std::vector<CLI::Option*> options = app.get_options();
  for (size_t i = general; i < options.size(); ++i) options[i]->needs("--bucket-errors");
}

void AddWatchOptions(CLI::App& app, Arguments& arguments) {
  v1::WatchRequest& watch = arguments.watch;
  AddOption<std::string>(app, "--model", "NAME", "Only the queries on this model",
                         [&](const std::string& name) { watch.set_model(ValidUtf8(name)); });
  AddOption<std::string>(app, "--query-id", "ID", "Only this query, until it ends",
                         [&](const std::string& id) { watch.set_query_id(ValidUtf8(id)); });
  app.add_flag_callback(
      "--finished", [&] { watch.set_include_finished(true); },
      "Begin with the finished queries that the server remembers");
  AddFormatOption(app, arguments);
  AddServerOptions(app, arguments, true);
}

// `add_options` runs only if the command is used, which saves most of the time spent here.
void AddCommand(CLI::App& app, Arguments& arguments, const std::string& name, Command command,
                const std::string& help, const std::function<void(CLI::App&)>& add_options) {
  CLI::App* subcommand = app.add_subcommand(name, help);
  subcommand->preparse_callback([=, &arguments](size_t) {
    arguments.command = command;
    add_options(*subcommand);
  });
}

}  // namespace

std::optional<int> ParseArguments(int argc, char** argv, Arguments& arguments) {
  CLI::App root("Anytime inference on graphical models, with guaranteed bounds.", "bracket");
  // Requiring one outright would hide which word is no command.
  root.require_subcommand(0, 1)->callback([&] {
    if (root.get_subcommands().empty()) throw CLI::RequiredError::Subcommand(1);
  });
  root.get_formatter()->column_width(32);
  const auto add = [&](const char* name, Command command, const char* help,
                       const std::function<void(CLI::App&)>& add_options) {
    AddCommand(root, arguments, name, command, help, add_options);
  };
  const auto add_server_and_format = [&](CLI::App& app) {
    AddFormatOption(app, arguments);
    AddServerOptions(app, arguments, true);
  };
  add("mpe", Command::kSolve, "Find the most probable assignment",
      [&](CLI::App& app) { AddSolveOptions(app, arguments, v1::TASK_MPE); });
  add("pr", Command::kSolve, "Find Z, the probability of the evidence",
      [&](CLI::App& app) { AddSolveOptions(app, arguments, v1::TASK_PR); });
  add("mar", Command::kSolve, "Find each variable's posterior marginal",
      [&](CLI::App& app) { AddSolveOptions(app, arguments, v1::TASK_MAR); });
  add("mmap", Command::kSolve, "Find the most probable states of some variables",
      [&](CLI::App& app) { AddSolveOptions(app, arguments, v1::TASK_MMAP); });
  add("meu", Command::kSolve, "Find the decisions of the largest expected utility",
      [&](CLI::App& app) { AddSolveOptions(app, arguments, v1::TASK_MEU); });
  arguments.query.set_task(v1::TASK_MPE);
  add("batch", Command::kBatch, "Answer a query for each row of a CSV file",
      [&](CLI::App& app) { AddBatchOptions(app, arguments); });
  add("info", Command::kInfo, "Show a model's sizes, width and compiled tables",
      [&](CLI::App& app) { AddInfoOptions(app, arguments); });
  add("compile", Command::kCompile, "Build a model's tables ahead of queries", [&](CLI::App& app) {
    AddModelOptions(app, arguments);
    AddField(app, arguments.query, "task", "The queries to come [mpe]");
    AddQueryOptions(app, arguments);
  });
  add("load", Command::kLoad, "Upload a model to a server", [&](CLI::App& app) {
    AddPositional(app, "NAME", arguments.model, "The name to serve it under");
    AddPositional(app, "FILE", arguments.input_path, "The model file");
    AddFlag(app, "--replace", arguments.replace, "Replace any model of this name");
    add_server_and_format(app);
  });
  add("unload", Command::kUnload, "Remove a model from a server", [&](CLI::App& app) {
    AddPositional(app, "NAME", arguments.model, "The model's name");
    AddServerOptions(app, arguments, true);
  });
  add("list", Command::kList, "List a server's models", add_server_and_format);
  add("watch", Command::kWatch, "Follow a server's running queries",
      [&](CLI::App& app) { AddWatchOptions(app, arguments); });
  add("status", Command::kStatus, "Show a server's memory and load", add_server_and_format);
  add("health", Command::kHealth, "Exit with 0 if a server is serving, and with 1 if not",
      [&](CLI::App& app) { AddServerOptions(app, arguments, true); });
  add("convert", Command::kConvert, "Write a model in another format", [&](CLI::App& app) {
    AddPositional(app, "IN", arguments.model, "The model file");
    AddPositional(app, "OUT", arguments.output_path, "The new file, whose suffix gives the format");
  });
  add("generate", Command::kGenerate, "Write a random model in the UAI format",
      [&](CLI::App& app) { AddGenerateOptions(app, arguments); });

  // CLI11's complaints quote the arguments as they are.
  std::ostringstream complaint;
  std::streambuf* const standard_error = std::cerr.rdbuf(complaint.rdbuf());
  const std::optional<int> status = server::ParseOrExplain(root, argc, argv);
  std::cerr.rdbuf(standard_error);
  std::cerr << PrintableLines(complaint.str());
  return status;
}

}  // namespace bracket::cli
