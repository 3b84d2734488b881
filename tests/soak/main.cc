#include "absl/synchronization/mutex.h"
#include "server/command_line.h"
#include "tests/soak/trials.h"

// NOLINTNEXTLINE(bugprone-exception-escape): a trial that throws has failed.
int main(int argc, char** argv) {
  namespace test = bracket::test;
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  test::TrialOptions options;
  CLI::App app("Puts a bracketd on loopback under load.", "soak");
  app.require_subcommand(1)->fallthrough()->option_defaults()->always_capture_default();
  app.add_option("--seconds", options.seconds);
  app.add_option("--clients", options.clients);
  app.add_option("--memory", options.memory, "The server's");
  const auto add = [&](const char* name, const char* help) {
    return app.add_subcommand(name, help);
  };
  CLI::App* const mix = add("mix", "Every kind of client, with checks of bounds and memory");
  mix->add_flag("--benchmark-models", options.benchmark_models, "Also those of ../shared/bench");
  mix->add_flag("--skip-memory-checks", options.skip_memory_checks);
  CLI::App* const kills = add("kills", "SIGKILL during uploads");
  kills->add_option("--rounds", options.rounds);
  CLI::App* const latency = add("latency", "A small query among hard ones");
  CLI::App* const rate = add("rate", "Unary calls for all marginals");
  for (CLI::App* timed : {latency, rate}) timed->add_option("MODEL", options.model)->required();
  if (const auto status = bracket::server::ParseOrExplain(app, argc, argv)) return *status;
  const auto run = *mix     ? test::RunMix
                   : *kills ? test::RunKills
                   : *rate  ? test::RunRate
                            : test::RunLatency;
  return run(options) ? 0 : 1;
}
