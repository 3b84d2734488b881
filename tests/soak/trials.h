#pragma once

#include <string>

// Each trial starts its own server on loopback, prints what it saw, and returns whether it passed.
namespace bracket::test {

struct TrialOptions {
  double seconds = 30;
  int clients = 64;
  int rounds = 100;
  std::string memory = "512M";
  std::string model;  // a small model's file
  bool benchmark_models = false;
  bool skip_memory_checks = false;
};

// Every kind of client at once. Checks each bound, and the server's resident memory.
bool RunMix(const TrialOptions& options);
// Kills the server during uploads. Checks that all that was acknowledged is served again, whole.
bool RunKills(const TrialOptions& options);
// Times a small query while hard ones hold every worker and wait in the queue.
bool RunLatency(const TrialOptions& options);
// Counts unary calls for all marginals.
bool RunRate(const TrialOptions& options);

}  // namespace bracket::test
