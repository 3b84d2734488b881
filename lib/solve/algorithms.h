#pragma once

#include <cstdint>

#include "lib/solve/job.h"

namespace bracket {

// The optional fields of Settings, as bits.
enum SettingBit : uint32_t {
  kIboundBit = 1 << 0,
  kMboundBit = 1 << 1,
  kPartitioningBit = 1 << 2,
  kOrderBit = 1 << 3,
  kLookaheadBit = 1 << 4,  // with epsilon and full_lookahead
  kCostShiftingBit = 1 << 5,
  kIterationsBit = 1 << 6,
  kDampingBit = 1 << 7,
  kClusterOperatorBit = 1 << 8,
  kSamplesBit = 1 << 9,
  kConfidenceBit = 1 << 10,
};

struct AlgorithmEntry {
  Algorithm algorithm;
  const char* name;
  Runner* mpe;  // null where it does not apply
  Runner* sum;  // for pr and mar
  uint32_t settings;

  Runner* mmap = nullptr;

  // Null if the algorithm does not answer the query's task.
  Runner* RunnerFor(const Query& query) const;
};

const AlgorithmEntry& EntryOf(Algorithm algorithm);

// The schedules of `auto`.
Runner RunAutoMpe, RunAutoSum, RunAutoMmap, RunAutoMeu, RunAutoTop;
// The named algorithms.
Runner RunExactMpe, RunExactSum, RunMbe, RunMbeMm, RunAnytimeMbe, RunWmb, RunCostShifting;
Runner RunMiniClustering, RunIbp, RunIjgp, RunAobb, RunAobf, RunWmbSampling, RunNamedMmap;

}  // namespace bracket
