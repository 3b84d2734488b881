#include "lib/solve/algorithms.h"

#include <algorithm>
#include <array>

namespace bracket {

const AlgorithmEntry& EntryOf(Algorithm algorithm) {
  constexpr uint32_t kBuckets = kIboundBit | kMboundBit | kPartitioningBit | kOrderBit;
  constexpr uint32_t kShifted = kBuckets | kCostShiftingBit | kIterationsBit;
  using enum Algorithm;
  static constexpr std::array<AlgorithmEntry, 15> kEntries = {{
      {kAuto, "auto", RunAutoMpe, RunAutoSum, kConfidenceBit},
      {kBe, "be", RunExactMpe, RunExactSum, kOrderBit},
      {kCte, "cte", RunExactMpe, RunExactSum, kOrderBit},
      {kMbe, "mbe", RunMbe, RunMbe, kBuckets},
      {kMbeMm, "mbe-mm", RunMbeMm, nullptr, kShifted},
      {kAnytimeMbe, "anytime-mbe", RunAnytimeMbe, RunAnytimeMbe, kBuckets},
      {kWmb, "wmb", nullptr, RunWmb, kBuckets | kIterationsBit},
      {kFglp, "fglp", RunCostShifting, nullptr, kIterationsBit},
      {kJglp, "jglp", RunCostShifting, nullptr, kBuckets | kIterationsBit},
      {kMc, "mc", nullptr, RunMiniClustering, kBuckets | kClusterOperatorBit},
      {kIbp, "ibp", nullptr, RunIbp, kIterationsBit | kDampingBit},
      {kIjgp, "ijgp", nullptr, RunIjgp, kBuckets | kIterationsBit | kDampingBit},
      {kAobb, "aobb", RunAobb, nullptr, kShifted | kLookaheadBit},
      {kAobf, "aobf", RunAobf, nullptr, kShifted},
      {kWmbIs, "wmb-is", nullptr, RunWmbSampling,
       kBuckets | kIterationsBit | kSamplesBit | kConfidenceBit},
  }};
  return *std::find_if(kEntries.begin(), kEntries.end(),
                       [&](const AlgorithmEntry& entry) { return entry.algorithm == algorithm; });
}

}  // namespace bracket
