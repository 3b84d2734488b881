#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/kernel/reduction.h"

namespace bracket {

// The innermost step of every contraction, in vector instructions:
//   output[lane] = reduce over rows of (add over operands of table[row offset + lane offset]).
struct Sweep {
  // How one vector of lanes is read from an operand.
  enum class Access : uint8_t {
    kContiguous,
    kConstant,
    kWindow,  // one load and one shuffle
    kGather,
  };
  struct Operand {
    Access access;
    int windows;  // where its part of `windows` starts
  };

  Sweep() = default;
  // `offsets` holds, for each operand in turn, its `lanes` lane offsets and its `rows` row offsets.
  Sweep(int operand_count, int lanes, int rows, std::vector<int64_t> offsets);

  // `output` may not overlap a table.
  void Run(Reduction reduction, const double* const* tables, double* output) const;

  int operand_count = 0;
  int lanes = 0;
  int rows = 0;
  int width = 1;  // lanes in a vector; 1 runs one lane at a time, and needs nothing below
  std::vector<int64_t> offsets;
  std::vector<Operand> operands;
  // For each vector of a kWindow operand: where to load, then the shuffle of the 32-bit halves.
  std::vector<int32_t> windows;

 private:
  bool AddWindows(std::span<const int64_t> lane_offsets);
};

}  // namespace bracket
