#include "lib/solve/algorithms.h"

#include <algorithm>
#include <array>

namespace bracket {

Runner* AlgorithmEntry::RunnerFor(const Query& query) const {
  if (query.task == Task::kMeu) return algorithm == Algorithm::kAuto ? RunAutoMeu : nullptr;
  if (query.task == Task::kMmap) return mmap;
  if (query.task != Task::kMpe) return sum;
  return query.top && algorithm == Algorithm::kAuto ? RunAutoTop : mpe;
}

const AlgorithmEntry& EntryOf(Algorithm algorithm) {
  constexpr uint32_t kBuckets = kIboundBit | kMboundBit | kPartitioningBit | kOrderBit;
  constexpr uint32_t kShifted = kBuckets | kCostShiftingBit | kIterationsBit;
  using enum Algorithm;
  static constexpr std::array<AlgorithmEntry, 15> kEntries = {{
      {kAuto, "auto", RunAutoMpe, RunAutoSum, kConfidenceBit, RunAutoMmap},
      {kBe, "be", RunExactMpe, RunExactSum, kOrderBit, RunNamedMmap},
      {kCte, "cte", RunExactMpe, RunExactSum, kOrderBit},
      {kMbe, "mbe", RunMbe, RunMbe, kBuckets, RunNamedMmap},
      {kMbeMm, "mbe-mm", RunMbeMm, nullptr, kShifted},
      {kAnytimeMbe, "anytime-mbe", RunAnytimeMbe, RunAnytimeMbe, kBuckets},
      {kWmb, "wmb", nullptr, RunWmb, kBuckets | kIterationsBit, RunNamedMmap},
      {kFglp, "fglp", RunCostShifting, nullptr, kIterationsBit},
      {kJglp, "jglp", RunCostShifting, nullptr, kBuckets | kIterationsBit},
      {kMc, "mc", nullptr, RunMiniClustering, kBuckets | kClusterOperatorBit},
      {kIbp, "ibp", nullptr, RunIbp, kIterationsBit | kDampingBit},
      {kIjgp, "ijgp", nullptr, RunIjgp, kBuckets | kIterationsBit | kDampingBit},
      {kAobb, "aobb", RunAobb, nullptr, kShifted | kLookaheadBit, RunNamedMmap},
      {kAobf, "aobf", RunAobf, nullptr, kShifted},
      {kWmbIs, "wmb-is", nullptr, RunWmbSampling,
       kBuckets | kIterationsBit | kSamplesBit | kConfidenceBit},
  }};
  return *std::find_if(kEntries.begin(), kEntries.end(),
                       [&](const AlgorithmEntry& entry) { return entry.algorithm == algorithm; });
}

}  // namespace bracket
