#include "client/cli/query_options.h"

#include <vector>

#include "absl/strings/str_split.h"
#include "client/cli/option_kinds.h"

namespace bracket::cli {
namespace {

void AddLikelihood(const std::string& text, v1::Query& query) {
  const size_t equals = text.rfind('=');  // a name may hold one, and no weight does
  if (equals == std::string::npos) {
    throw CLI::ValidationError("--likelihood", text + " is not VAR=WEIGHT,WEIGHT");
  }
  v1::Likelihood& likelihood = *query.add_likelihoods();
  likelihood.set_variable(ValidUtf8(text.substr(0, equals)));
  for (const absl::string_view word : absl::StrSplit(text.substr(equals + 1), ',')) {
    double weight = 0;
    if (!absl::SimpleAtod(word, &weight)) {
      throw CLI::ValidationError("--likelihood",
                                 absl::StrCat("\"", word, "\" in ", text, " is not a number"));
    }
    likelihood.add_weights(weight);
  }
}

void AddEvidenceOptions(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Evidence");
  AddPath(app, "--evidence", arguments.evidence_path, "A UAI evidence file");
  AddField(app, arguments.query, "evidence_layout", "For a file that fits both");
  AddRepeatable(app, "--observe", "VAR=STATE", "Repeatable", [&](const std::string& text) {
    if (text.find('=') == std::string::npos) {
      throw CLI::ValidationError("--observe", text + " is not VAR=STATE");
    }
    arguments.observations.push_back(ValidUtf8(text));
  });
  AddRepeatable(app, "--likelihood", "VAR=0.8,0.2", "A weight for each state; repeatable",
                [&](const std::string& text) { AddLikelihood(text, arguments.query); });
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

}  // namespace

void AddQueryOptions(CLI::App& app, Arguments& arguments) {
  AddEvidenceOptions(app, arguments);
  AddLimitOptions(app, arguments);
  AddSettingOptions(app, arguments);
}

CLI::Option* AddVariablesOption(CLI::App& app, Arguments& arguments, const std::string& help) {
  return AddRepeatable(app, "--variables", "A,B", help, [&](const std::string& text) {
    arguments.variable_lists.push_back(ValidUtf8(text));
  });
}

}  // namespace bracket::cli
