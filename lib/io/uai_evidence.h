#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/model/evidence.h"

namespace bracket {

enum class EvidenceLayout {
  kDetect,   // whichever fits the file; plain, with a warning, if both do
  kPlain,    // a count, then that many variable-state pairs
  kCounted,  // a number of samples, which must be 1, then a plain record
};

// Observations come in file order, each variable once. They are checked against `domains`, unless
// the caller does not have the model at hand and passes std::nullopt.
absl::StatusOr<Parsed<Evidence>> ReadUaiEvidence(std::string_view bytes, std::string_view file_name,
                                                 std::optional<std::span<const int>> domains,
                                                 EvidenceLayout layout = EvidenceLayout::kDetect);

// In the plain layout.
std::string WriteUaiEvidence(const Evidence& evidence);

}  // namespace bracket
