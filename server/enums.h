#pragma once

#include <array>
#include <optional>
#include <utility>

#include "bracket/v1/bracket.pb.h"
#include "lib/io/uai_evidence.h"
#include "lib/solve/answer.h"
#include "lib/solve/query.h"

namespace bracket::server {

// Each table pairs the API's values of an enum with the solver's.
inline constexpr std::array kTasks = {
    std::pair{v1::TASK_MPE, Task::kMpe}, std::pair{v1::TASK_PR, Task::kPr},
    std::pair{v1::TASK_MAR, Task::kMar}, std::pair{v1::TASK_MMAP, Task::kMmap},
    std::pair{v1::TASK_MEU, Task::kMeu},
};
inline constexpr std::array kAlgorithms = {
    std::pair{v1::ALGORITHM_AUTO, Algorithm::kAuto},
    std::pair{v1::ALGORITHM_BE, Algorithm::kBe},
    std::pair{v1::ALGORITHM_CTE, Algorithm::kCte},
    std::pair{v1::ALGORITHM_MBE, Algorithm::kMbe},
    std::pair{v1::ALGORITHM_MBE_MM, Algorithm::kMbeMm},
    std::pair{v1::ALGORITHM_ANYTIME_MBE, Algorithm::kAnytimeMbe},
    std::pair{v1::ALGORITHM_WMB, Algorithm::kWmb},
    std::pair{v1::ALGORITHM_FGLP, Algorithm::kFglp},
    std::pair{v1::ALGORITHM_JGLP, Algorithm::kJglp},
    std::pair{v1::ALGORITHM_MC, Algorithm::kMc},
    std::pair{v1::ALGORITHM_IBP, Algorithm::kIbp},
    std::pair{v1::ALGORITHM_IJGP, Algorithm::kIjgp},
    std::pair{v1::ALGORITHM_AOBB, Algorithm::kAobb},
    std::pair{v1::ALGORITHM_AOBF, Algorithm::kAobf},
    std::pair{v1::ALGORITHM_WMB_IS, Algorithm::kWmbIs},
};
inline constexpr std::array kPartitionings = {
    std::pair{v1::PARTITIONING_SCOPE, Partitioning::kScope},
    std::pair{v1::PARTITIONING_CONTENT, Partitioning::kContent},
};
inline constexpr std::array kCostShiftings = {
    std::pair{v1::COST_SHIFTING_NONE, CostShifting::kNone},
    std::pair{v1::COST_SHIFTING_MBE_MM, CostShifting::kMomentMatching},
    std::pair{v1::COST_SHIFTING_FGLP, CostShifting::kFglp},
    std::pair{v1::COST_SHIFTING_JGLP, CostShifting::kJglp},
};
inline constexpr std::array kClusterOperators = {
    std::pair{v1::CLUSTER_OPERATOR_MAX, ClusterOperator::kMax},
    std::pair{v1::CLUSTER_OPERATOR_MIN, ClusterOperator::kMin},
    std::pair{v1::CLUSTER_OPERATOR_MEAN, ClusterOperator::kMean},
};
inline constexpr std::array kEvidenceLayouts = {
    std::pair{v1::EVIDENCE_LAYOUT_PLAIN, EvidenceLayout::kPlain},
    std::pair{v1::EVIDENCE_LAYOUT_COUNTED, EvidenceLayout::kCounted},
};
inline constexpr std::array kOutcomes = {
    std::pair{v1::OUTCOME_RUNNING, Outcome::kRunning},
    std::pair{v1::OUTCOME_SOLVED, Outcome::kSolved},
    std::pair{v1::OUTCOME_STOPPED, Outcome::kStopped},
    std::pair{v1::OUTCOME_IMPOSSIBLE, Outcome::kImpossible},
};
inline constexpr std::array kStopReasons = {
    std::pair{v1::STOP_REASON_TIME, StopReason::kTime},
    std::pair{v1::STOP_REASON_GAP, StopReason::kGap},
    std::pair{v1::STOP_REASON_MEMORY, StopReason::kMemory},
    std::pair{v1::STOP_REASON_CANCELLED, StopReason::kCancelled},
    std::pair{v1::STOP_REASON_FINISHED, StopReason::kFinished},
};

template <typename Api, typename Own, size_t kSize>
std::optional<Own> FromApi(const std::array<std::pair<Api, Own>, kSize>& table, Api value) {
  for (const auto& [api, own] : table) {
    if (api == value) return own;
  }
  return std::nullopt;
}

// The API's unspecified value if `value` is not in the table.
template <typename Api, typename Own, size_t kSize>
Api ToApi(const std::array<std::pair<Api, Own>, kSize>& table, Own value) {
  for (const auto& [api, own] : table) {
    if (own == value) return api;
  }
  return Api{};
}

}  // namespace bracket::server
