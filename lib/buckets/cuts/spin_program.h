#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/model/factor_graph.h"
#include "lib/runtime/random.h"
#include "lib/runtime/stop.h"

namespace bracket {

// Twice the index of a spin, plus one if its sign is negative.
using Term = int;

// A linear programme over spins relaxed to [-1, 1], whose rows limit signed sums of them and come
// and go as cutting planes. The method of multipliers solves it, which unlike coordinate ascent
// does not stall. Multipliers are cost shifts: any that it has reached give a valid bound.
class SpinProgram {
 public:
  // Maximises `constant` plus the sum of gain times spin.
  SpinProgram(std::vector<double> gains, double constant, uint64_t seed);
  static double Bytes(double spins) { return spins * (100 + 16 * kTermsPerSpin); }

  // Ignored if it is there already, or is an inequality for which there is no room. Terms ascend.
  // Returns whether it was added.
  bool AddRow(std::span<const Term> terms, int limit, bool equality = false);

  // Drops idle rows, and moves the multipliers for one round. False if stopped first; the next call
  // then continues the round.
  bool Optimise(const Stop& stop);

  // The current fractional solution.
  std::span<const double> means() const { return means_; }
  double bound() const { return best_bound_; }
  // The sign that a spin has in every solution above `floor`, or 0 if either may.
  int ForcedSign(int spin, double floor) const;

 private:
  static constexpr int kTermsPerSpin = 64;  // the most that rows may hold, on average

  struct Row {
    uint32_t first;
    uint32_t length;
    int limit;
    bool equality;
    uint8_t idle;       // rounds since its multiplier was last positive
    double multiplier;  // times step_
    double total;       // of its multipliers in this round
  };

  void DropIdleRows();
  void SweepRows();
  // The gains less the shifts of multipliers that are `scale` times a field of each row. Keeps the
  // bound that they give if it is the best.
  std::vector<double> Reduce(double Row::*field, double scale);
  void Recentre();

  const std::vector<double> gains_;
  const double constant_;
  double step_ = 1;
  std::vector<Row> rows_;
  std::vector<Term> terms_;
  absl::flat_hash_set<size_t> row_hashes_;
  std::vector<double> means_;    // the centre of the proximal step
  std::vector<double> targets_;  // means_ + step_ * reduced gains, before clipping
  double best_bound_ = kInfinity;
  std::vector<double> best_reduced_;  // the reduced gains behind best_bound_
  Random random_;
  int sweeps_done_ = 0;
  int rounds_ = 0;
};

}  // namespace bracket
