#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/model/evidence.h"
#include "lib/model/factor_graph.h"

namespace bracket {

// The model families of Dechter's lecture on mini-buckets.
enum class Family {
  kRandom,   // "random": a Bayesian network whose rows are uniform draws, normalised
  kNoisyOr,  // "noisy-or": the same graphs, with binary noisy-OR tables
  kGrid,     // "grid": a Bayesian network in which a cell's parents are above it and to its left
  kIsing,    // "ising": a spin glass on a grid; state 0 is spin -1
  kCoding,   // "coding": a systematic linear block code, after one pass over a Gaussian channel
};

// By the names above. The error lists them.
absl::StatusOr<Family> FamilyNamed(std::string_view name);

// An unset field takes the default in brackets. Setting one that the family lacks is an error.
struct GenerateOptions {
  Family family = Family::kRandom;
  uint64_t seed = 1;

  // random, noisy-or
  std::optional<int> variables;  // [30]
  std::optional<int> edges;      // in all, placed uniformly; excludes `parents`
  // random, noisy-or: of each variable that has so many before it [2]. coding: of a parity bit [4].
  std::optional<int> parents;
  // random, grid
  std::optional<int> states;  // [2]
  // noisy-or
  std::optional<double> noise;  // the chance that an active parent fails [uniform, for each edge]
  std::optional<double> leak;   // the chance of being on with no active parent [0.01]
  // grid, ising
  std::optional<int> rows;     // [10]
  std::optional<int> columns;  // [rows]
  // ising
  std::optional<double> coupling;  // each is uniform between minus and plus this [1]
  std::optional<double> field;     // likewise [1]
  std::optional<bool> wrap;        // a torus [false]
  // coding
  std::optional<int> bits;      // information bits; there are as many parity bits [50]
  std::optional<double> sigma;  // the noise's deviation, with bits sent as 0 and 1 [0.32]

  // How many variables to observe, chosen uniformly. Their states are uniform too, and so may be
  // impossible, unless `likely_evidence` takes them from one sample of the model: the codeword for
  // coding, and the end of a short Gibbs run for ising.
  int evidence = 0;
  bool likely_evidence = false;
};

struct Generated {
  FactorGraph graph;  // in a Bayesian network, factor i is the table of variable i, which is last
  Evidence evidence;  // sorted by variable
  // coding: the information bits that were sent, which are the first variables. The parity bits
  // follow them, and the channel's output is folded into each bit's table.
  std::vector<int> transmitted_bits;
};

// The same options give the same result, and the evidence options do not change the model. Time is
// about linear in its size. INVALID_ARGUMENT names the field at fault.
absl::StatusOr<Generated> Generate(const GenerateOptions& options);

}  // namespace bracket
