#include "tests/fuzz/model_fuzzer.h"

#include "lib/io/formats.h"
#include "tests/fuzz/invariants.h"

namespace bracket::fuzz {
namespace {

void CheckRoundTrip(const Model& model, std::string_view file_name) {
  const absl::StatusOr<Parsed<std::string>> file = WriteModel(model, file_name);
  if (!file.ok()) return;  // no writer, or a model that the format cannot hold
  const absl::StatusOr<Parsed<Model>> again = ReadModel(file->value, file_name);
  Require(again.ok(), again.status().ToString().c_str());
  const Model& copy = again->value;
  Require(copy.domains == model.domains, "a round trip keeps the domains");
  if (!model.costs) return;
  const Assignment first(model.domains.size());
  Require(copy.costs->Total(copy, first) == model.costs->Total(model, first),
          "a round trip keeps the totals");
}

void CheckReading(std::string_view bytes, std::string_view file_name) {
  // Small limits keep each run short, and exercise the refusals.
  constexpr int64_t kMaxBytes = 1 << 20;
  constexpr int64_t kMaxWrittenEntries = 200;
  const absl::StatusOr<Parsed<Model>> parsed =
      ReadModel(bytes, file_name, {.max_bytes = kMaxBytes});
  if (!parsed.ok()) return CheckRefusal(parsed.status(), file_name);
  for (const std::string& warning : parsed->warnings) CheckMessage(warning, file_name);
  const Model& model = parsed->value;
  CheckModel(model);
  Require(model.Entries() * sizeof(double) <= kMaxBytes, "the tables are within the limit");
  if (model.noisy_nodes.empty() && model.Entries() <= kMaxWrittenEntries) {
    CheckRoundTrip(model, file_name);
  }
}

}  // namespace

void FuzzModel(const uint8_t* data, size_t size, const char* file_name) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  CheckReading(bytes, file_name);
  if (std::string_view(file_name).ends_with(".uai")) CheckReading(bytes, "m.lg");
}

}  // namespace bracket::fuzz
