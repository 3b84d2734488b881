#include "client/cli/arguments.h"

#include <vector>

#include "client/cli/option_kinds.h"
#include "client/cli/text.h"
#include "server/command_line.h"

namespace bracket::cli {
namespace {

void AddEvidenceOptions(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Evidence");
  AddPath(app, "--evidence", arguments.evidence_path, "A UAI evidence file");
  AddField(app, arguments.query, "evidence_layout", "For a file that fits both");
  const auto observe = [&](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const size_t equals = text.find('=');
      if (equals == std::string::npos) {
        throw CLI::ValidationError("--observe", text + " is not VAR=STATE");
      }
      v1::Observation& observation = *arguments.query.add_observations();
      observation.set_variable(ValidUtf8(text.substr(0, equals)));
      observation.set_state(ValidUtf8(text.substr(equals + 1)));
    }
  };
  AddOption<std::vector<std::string>>(app, "--observe", "VAR=STATE", "Repeatable", observe)
      ->allow_extra_args(false);
}

void AddLimitOptions(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Limits");
  v1::Limits* limits = arguments.query.mutable_limits();
  AddOption<double>(app, "--time", "SECONDS", "Stop at this wall time [60]", [&](double seconds) {
    if (!(seconds >= 0)) throw CLI::ValidationError("--time", "must be 0 or more seconds");
    arguments.seconds = seconds;
  });
  AddOption<double>(app, "--gap", "NATS", "Stop once the log bounds are this close [0]",
                    [=](double gap) { limits->set_gap_nats(gap); });
  AddOption<double>(app, "--width", "W", "mar: stop once every wanted interval is this narrow [0]",
                    [=](double width) { limits->set_marginal_width(width); });
  server::AddThreadsOption(
      app, [=](int threads) { limits->set_threads(threads); }, "The most to use [all cores]");
  server::AddMemoryOption(
      app, [=](int64_t bytes) { limits->set_memory_bytes(bytes); },
      "The most for the solver, such as 8G [half of the machine's or the server's]");
}

void AddSettingOptions(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Named algorithms");
  v1::Settings& settings = *arguments.query.mutable_settings();
  AddField(app, settings, "algorithm", "One of");
  AddField(app, settings, "ibound", "Variables in a mini-bucket, the eliminated one too", "I");
  AddField(app, settings, "mbound", "Functions in a mini-bucket that no other subsumes", "M");
  AddField(app, settings, "partitioning", "How to split buckets");
  AddPath(app, "--order", arguments.order_path, "A count, then variables, first eliminated first");
  AddField(app, settings, "lookahead", "The depth of look-ahead in search", "DEPTH");
  AddField(app, settings, "epsilon", "Look ahead only to buckets with a larger error", "E");
  app.add_flag_callback(
      "--full-lookahead", [&] { settings.set_full_lookahead(true); },
      "Look ahead over unpruned subtrees");
  AddField(app, settings, "cost_shifting", "What prepares a search's heuristic");
  AddField(app, settings, "iterations", "The most rounds of an iterative algorithm");
  AddField(app, settings, "damping", "The share of the old message that is kept", "D");
  AddField(app, settings, "cluster_operator", "How mini-clustering eliminates");
  AddField(app, settings, "samples", "How many samples to draw");
  AddField(app, settings, "confidence", "Of the sampling interval", "P");
  AddSeed(app, "For random choices [0]", [&](uint64_t seed) { settings.set_seed(seed); });
}

void AddQueryOptions(CLI::App& app, Arguments& arguments) {
  AddEvidenceOptions(app, arguments);
  AddLimitOptions(app, arguments);
  AddSettingOptions(app, arguments);
}

void AddServerOption(CLI::App& app, Arguments& arguments, bool required) {
  const auto set = [&](const std::string& address) {
    if (address.find(':') == std::string::npos) {
      throw CLI::ValidationError("--server", "\"" + address + "\" is not HOST:PORT");
    }
    arguments.server = address;
  };
  AddOption<std::string>(app, "--server", "HOST:PORT", "Ask this server", set)->required(required);
}

void AddFormatOption(CLI::App& app, Arguments& arguments) {
  std::vector<std::string> formats = {"text", "json"};  // in the order of Format
  if (arguments.command == Command::kSolve && arguments.query.task() != v1::TASK_MEU)
    formats.emplace_back("uai");
  AddChoice(app, "--format", formats, "One of",
            [&](int choice) { arguments.format = static_cast<Format>(choice); });
}

void AddModelOptions(CLI::App& app, Arguments& arguments) {
  AddPositional(app, "MODEL", arguments.model, "A file, or with --server a loaded model's name");
  AddServerOption(app, arguments, false);
  AddFormatOption(app, arguments);
}

void AddSolveOptions(CLI::App& app, Arguments& arguments, v1::Task task) {
  arguments.query.set_task(task);
  AddModelOptions(app, arguments);
  if (task == v1::TASK_MPE)
    AddField(app, arguments.query, "top", "List this many of the best assignments", "K");
  if (task == v1::TASK_MAR || task == v1::TASK_MMAP) {
    const auto want = [&](const std::vector<std::string>& names) {
      for (const std::string& name : names) arguments.query.add_variables(ValidUtf8(name));
    };
    AddPath(app, "--query", arguments.query_path,
            "A count, then variables; in place of --variables");
    AddOption<std::vector<std::string>>(
        app, "--variables", "A,B",
        task == v1::TASK_MAR ? "The wanted ones [all]" : "The maximised ones", want)
        ->excludes("--query")
        ->delimiter(',')
        ->allow_extra_args(false);
  }
  AddQueryOptions(app, arguments);
}

void AddGenerateOptions(CLI::App& app, Arguments& arguments) {
  GenerateOptions& options = arguments.generate;
  const auto set_family = [&](const std::string& name) {
    const absl::StatusOr<Family> family = FamilyNamed(name);
    if (!family.ok()) throw CLI::ValidationError(std::string(family.status().message()));
    options.family = *family;
  };
  AddOption<std::string>(app, "KIND", "", "random, noisy-or, grid, ising or coding", set_family)
      ->required();
  AddSeed(app, "The same seed gives the same model [1]",
          [&](uint64_t seed) { options.seed = seed; });
  AddPath(app, "--output", arguments.model_output, "For the model [standard output]");

  const auto add = [&app]<typename Value>(const char* name, std::optional<Value>& field,
                                          const char* help) {
    AddOption<Value>(app, name, std::is_integral_v<Value> ? "N" : "X", help,
                     [&field](Value value) { field = value; });
  };
  app.option_defaults()->group("Shape");
  add("--variables", options.variables, "random, noisy-or [30]");
  add("--edges", options.edges, "random, noisy-or: in all, in place of --parents");
  add("--parents", options.parents, "random, noisy-or [2]; coding: of a parity bit [4]");
  add("--states", options.states, "random, grid [2]");
  add("--noise", options.noise, "noisy-or: the chance that an active parent fails [uniform]");
  add("--leak", options.leak, "noisy-or: the chance of being on with no active parent [0.01]");
  add("--rows", options.rows, "grid, ising [10]");
  add("--columns", options.columns, "grid, ising [as many as rows]");
  add("--coupling", options.coupling, "ising: the largest coupling [1]");
  add("--field", options.field, "ising: the largest field [1]");
  app.add_flag_callback(
      "--wrap", [&] { options.wrap = true; }, "ising: a torus");
  add("--bits", options.bits, "coding: information bits [50]");
  add("--sigma", options.sigma, "coding: the deviation of the channel's noise [0.32]");

  app.option_defaults()->group("Evidence");
  AddPath(app, "--evidence-output", arguments.evidence_output, "For the evidence");
  AddOption<int>(app, "--observed", "N", "How many variables to observe [0]", [&](int count) {
    options.evidence = count;
  })->needs("--evidence-output");
  app.add_flag_callback(
         "--likely-evidence", [&] { options.likely_evidence = true; },
         "Take their states from a sample of the model")
      ->needs("--observed");
  AddPath(app, "--bits-output", arguments.bits_output, "coding: for the bits sent, as evidence");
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
  add("info", Command::kInfo, "Show a model's sizes, width and compiled tables",
      [&](CLI::App& app) {
        AddModelOptions(app, arguments);
        app.add_flag_callback(
            "--bucket-errors", [&] { arguments.bucket_errors = true; },
            "Show where the MPE heuristic loses its bound, under the options below");
        AddQueryOptions(app, arguments);
        for (CLI::Option* option : app.get_options()) {
          if (option->get_group() != "Options") option->needs("--bucket-errors");
        }
      });
  add("compile", Command::kCompile, "Build a model's tables ahead of queries", [&](CLI::App& app) {
    AddModelOptions(app, arguments);
    AddField(app, arguments.query, "task", "The queries to come [mpe]");
    AddQueryOptions(app, arguments);
  });
  add("load", Command::kLoad, "Upload a model to a server", [&](CLI::App& app) {
    AddPositional(app, "NAME", arguments.model, "The name to serve it under");
    AddPositional(app, "FILE", arguments.upload_path, "The model file");
    AddServerOption(app, arguments, true);
    AddFormatOption(app, arguments);
    app.add_flag_callback(
        "--replace", [&] { arguments.replace = true; }, "Replace any model of this name");
  });
  add("unload", Command::kUnload, "Remove a model from a server", [&](CLI::App& app) {
    AddPositional(app, "NAME", arguments.model, "The model's name");
    AddServerOption(app, arguments, true);
  });
  add("list", Command::kList, "List a server's models", [&](CLI::App& app) {
    AddServerOption(app, arguments, true);
    AddFormatOption(app, arguments);
  });
  add("generate", Command::kGenerate, "Write a random model in the UAI format",
      [&](CLI::App& app) { AddGenerateOptions(app, arguments); });
  return server::ParseOrExplain(root, argc, argv);
}

std::string InTermsOfOptions(const absl::Status& error, const Arguments& arguments) {
  std::string message(error.message());
  if (!absl::IsInvalidArgument(error)) return message;
  for (const std::string& path : {arguments.model, arguments.upload_path, arguments.evidence_path,
                                  arguments.order_path, arguments.query_path}) {
    if (message.starts_with(path + ":")) return message;
  }
  const std::string field = message.substr(0, message.find_first_of(": "));
  const std::string rest = message.substr(field.size());
  if (arguments.command == Command::kGenerate) {
    return (field == "evidence" ? "--observed" : OptionName(field)) + rest;
  }
  if (field == "observations") return "--observe" + rest;
  if (field == "variables" && !arguments.query_path.empty()) return arguments.query_path + rest;
  const bool is_option = field == "gap" || field == "width" || field == "top" ||
                         field == "variables" ||
                         v1::Settings::descriptor()->FindFieldByName(field) != nullptr;
  return is_option ? OptionName(field) + rest : message;
}

}  // namespace bracket::cli
