#include "client/cli/generate_options.h"

#include "client/cli/option_kinds.h"

namespace bracket::cli {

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
  AddPath(app, "--output", arguments.output_path, "For the model [standard output]");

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

}  // namespace bracket::cli
