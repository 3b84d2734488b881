#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lib/model/evidence.h"

namespace bracket {

enum class Task { kMpe, kPr, kMar, kMmap, kMeu };

enum class Algorithm {
  kAuto,
  kBe,
  kCte,
  kMbe,
  kMbeMm,
  kAnytimeMbe,
  kWmb,
  kFglp,
  kJglp,
  kMc,
  kIbp,
  kIjgp,
  kAobb,
  kAobf,
  kWmbIs,
};

enum class Partitioning { kScope, kContent };
// How mini-clustering eliminates in all mini-clusters but the first.
enum class ClusterOperator { kMax, kMin, kMean };
// The cost shifting that prepares a search's heuristic. FGLP and JGLP are followed by MBE-MM.
enum class CostShifting { kNone, kMomentMatching, kFglp, kJglp };

// An algorithm and its settings. An unset one is chosen by the solver; one that is set and does
// not apply to the algorithm is an error.
struct Settings {
  Algorithm algorithm = Algorithm::kAuto;
  std::optional<int> ibound;  // variables in a mini-bucket, the eliminated one included
  std::optional<int> mbound;  // functions in a mini-bucket that no other one there subsumes
  std::optional<Partitioning> partitioning;
  std::vector<int> order;  // every variable, first eliminated first
  std::optional<int> lookahead;
  std::optional<double> epsilon;  // look ahead only to buckets whose mean error is above this
  bool full_lookahead = false;    // look ahead over unpruned subtrees
  std::optional<CostShifting> cost_shifting;
  std::optional<int> iterations;
  std::optional<double> damping;  // in [0, 1): the share of the old message that is kept
  std::optional<ClusterOperator> cluster_operator;
  std::optional<int64_t> samples;
  std::optional<double> confidence;  // of the sampling interval, in (0, 1)
  uint64_t seed = 0;

  friend bool operator==(const Settings&, const Settings&) = default;
};

struct Limits {
  double seconds = 60;  // from the creation of the Solver
  double gap = 0;       // stop once log_upper - log_lower is this small; for meu, in utility
  double width = 0;     // mar: stop once every wanted marginal's interval is this narrow
  int threads = 1;
  int64_t memory_bytes = int64_t{1} << 30;
};

inline constexpr int kLargestTop = 10'000;
inline constexpr int64_t kMostListedStates = 25'000'000;  // Query::top times the model's variables

struct Query {
  Task task = Task::kMpe;
  Evidence evidence;
  // mar: the wanted marginals, all if empty. mmap: the maximised variables, in the answer's order.
  std::vector<int> variables;
  Limits limits;
  Settings settings;
  std::optional<int> top;  // mpe: how many of the best assignments to list
  std::vector<Likelihood> likelihoods;
};

}  // namespace bracket
