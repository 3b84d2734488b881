#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lib/buckets/cuts/spin_program.h"
#include "lib/model/factor_graph.h"

namespace bracket {

// A bound on the MPE of a packing problem: one whose wider factors only forbid combinations of
// states. Among states that all exclude each other at most one is taken, which pairwise cost
// shifting cannot see. Each state is a spin of a SpinProgram, whose rows are such cliques.
class CliqueRelaxation {
 public:
  static double Bytes(const FactorGraph& graph);

  // For the assignments above `floor`, so that an entry which costs more than they can afford is
  // forbidden too. Null unless most of the wider factors do nothing but forbid.
  static std::unique_ptr<CliqueRelaxation> Make(const FactorGraph& graph, double floor,
                                                uint64_t seed);

  // As in CycleRelaxation.
  bool Advance(const Stop& stop);
  double LogBound() const { return program_->bound(); }

 private:
  void AddConflict(int a, int b);
  // A maximal clique through `start`, taking states in the order of `candidates`.
  void AddCliqueIfViolated(int start, std::span<const int> candidates);
  double Share(int spin) const { return (1 + program_->means()[spin]) / 2; }

  size_t words_ = 0;                 // in a row of conflicts_
  std::vector<uint64_t> conflicts_;  // a bit for each pair of states
  std::vector<std::vector<Term>> wider_conflicts_;
  std::optional<SpinProgram> program_;
  std::vector<int> by_share_;
  size_t next_start_ = 0;
};

}  // namespace bracket
