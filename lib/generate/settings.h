#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "lib/generate/generate.h"

namespace bracket {

inline constexpr int kMaxGeneratedVariables = 4'000'000;
inline constexpr int kMaxGeneratedEntries = 1 << 27;

// GenerateOptions, checked and with its defaults filled in.
struct FamilySettings {
  Family family = Family::kRandom;
  int variables = 30;  // of the model, in every family
  std::optional<int> edges;
  int parents = 2;
  int states = 2;
  std::optional<double> noise;
  double leak = 0.01;
  int rows = 10;
  int columns = 10;
  double coupling = 1;
  double field = 1;
  bool wrap = false;
  int bits = 50;
  double sigma = 0.32;
};

absl::StatusOr<FamilySettings> ResolveSettings(const GenerateOptions& options);

}  // namespace bracket
