// Reads each input as evidence in every layout, as an order and as a query, with a model and
// without.

#include "lib/io/uai_evidence.h"
#include "lib/io/variable_list.h"
#include "tests/fuzz/invariants.h"

namespace bracket::fuzz {
namespace {

constexpr char kListName[] = "list";
constexpr int kListDomains[] = {2, 3, 1, 40, 2};
constexpr int kListVariables = std::size(kListDomains);

void FuzzEvidence(std::string_view bytes, bool with_model, EvidenceLayout layout) {
  std::optional<std::span<const int>> domains;
  if (with_model) domains = kListDomains;
  const absl::StatusOr<Parsed<Evidence>> parsed =
      ReadUaiEvidence(bytes, kListName, domains, layout);
  if (!parsed.ok()) return CheckRefusal(parsed.status(), kListName);
  for (const std::string& warning : parsed->warnings) CheckMessage(warning, kListName);
  Scope observed;
  for (const Observation& seen : parsed->value) observed.push_back(seen.variable);
  CheckScope(observed, with_model ? kListVariables : std::numeric_limits<int>::max());
  for (const Observation& seen : parsed->value) {
    Require(seen.state >= 0 && (!with_model || seen.state < kListDomains[seen.variable]),
            "states are in range");
  }
  const absl::StatusOr<Parsed<Evidence>> again =
      ReadUaiEvidence(WriteUaiEvidence(parsed->value), kListName, domains);
  Require(again.ok() && again->value == parsed->value, "a round trip keeps the evidence");
}

void FuzzVariables(std::string_view bytes, std::optional<int> count) {
  for (const auto read : {ReadOrder, ReadQueryVariables}) {
    const absl::StatusOr<std::vector<int>> list = read(bytes, kListName, count);
    if (!list.ok()) {
      CheckRefusal(list.status(), kListName);
      continue;
    }
    CheckScope(*list, count.value_or(std::numeric_limits<int>::max()));
    Require(read != ReadOrder || !count || std::ssize(*list) == *count, "an order lists all");
  }
}

void FuzzLists(std::string_view bytes) {
  for (const bool with_model : {true, false}) {
    for (const EvidenceLayout layout :
         {EvidenceLayout::kDetect, EvidenceLayout::kPlain, EvidenceLayout::kCounted}) {
      FuzzEvidence(bytes, with_model, layout);
    }
  }
  FuzzVariables(bytes, kListVariables);
  FuzzVariables(bytes, std::nullopt);
}

}  // namespace
}  // namespace bracket::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  bracket::fuzz::FuzzLists({reinterpret_cast<const char*>(data), size});
  return 0;
}
