#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/model/factor_graph.h"

namespace bracket {

enum class Outcome { kRunning, kSolved, kStopped, kImpossible };

// Why an outcome is kStopped.
enum class StopReason {
  kNone,
  kTime,
  kGap,
  kMemory,     // going on needs more than the query may use
  kCancelled,  // the caller's Stop
  kFinished,   // an approximate algorithm reached its end
};

// One value for each state of each wanted variable, variable after variable in file order.
struct Marginals {
  std::vector<int> variables;
  std::vector<double> estimate;
  std::vector<double> lower;  // guaranteed
  std::vector<double> upper;  // guaranteed
};

// Bounds on log Z that hold with probability `confidence`, however often they are read.
struct SamplingInterval {
  double log_lower = kLogZero;
  double log_upper = kInfinity;
  double confidence = 0;
  int64_t samples = 0;
};

struct Solution {
  Assignment assignment;
  double log_value = kLogZero;
  std::optional<int64_t> cost;  // in a cost network, as Costs counts it
};

// What is known about a query at one moment. Bounds are natural logs, and never loosen.
struct Answer {
  Outcome outcome = Outcome::kRunning;
  StopReason stop_reason = StopReason::kNone;
  double elapsed_seconds = 0;
  double log_lower = kLogZero;
  double log_upper = kInfinity;
  double log_estimate = 0;  // pr and mar: the best guess, inside the bounds
  // meu: bounds on the best expected utility given the evidence. The log bounds stay unknown.
  double utility_lower = -kInfinity;
  double utility_upper = kInfinity;
  // Empty until one of positive weight is known. mpe: of every variable, and worth log_lower.
  // mmap: of the query's variables, and meu: of the model's decisions; worth the lower bound or
  // more.
  Assignment assignment;
  std::vector<Solution> solutions;  // with Query::top: distinct, best first
  int proved_ranks = 0;  // nothing that is not listed beats any of the first so many solutions
  Marginals marginals;   // mar; empty if the evidence is impossible
  int64_t nodes = 0;     // AND nodes expanded
  std::string method;    // what is at work, for people
  std::optional<int> width_used;  // named algorithms: the variables of the largest (mini-)bucket
  std::optional<bool> converged;  // iterative algorithms
  std::optional<SamplingInterval> sampling;
  // mpe in a cost network, as Costs counts them, once known: the assignment's total, and a total
  // that nothing undercuts.
  std::optional<int64_t> cost;
  std::optional<int64_t> cost_bound;
};

}  // namespace bracket
