#include "server/model_file.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "lib/io/formats.h"
#include "server/errors.h"
#include "server/model_message.h"

namespace bracket::server {
namespace {

bool HoldsMessage(std::string_view file_name) {
  return absl::EndsWithIgnoreCase({file_name.data(), file_name.size()},
                                  {kModelMessageSuffix.data(), kModelMessageSuffix.size()});
}

absl::StatusOr<Parsed<Model>> ReadAnyFormat(std::string_view bytes, const std::string& file_name,
                                            const ReadOptions& options) {
  return HoldsMessage(file_name) ? ReadModelMessage(bytes, file_name)
                                 : ReadModel(bytes, file_name, options);
}

}  // namespace

std::string ServedSuffixes(std::string_view file_name) {
  return HoldsMessage(file_name) ? std::string(kModelMessageSuffix) : ModelSuffixes(file_name);
}

std::optional<std::string> ServedName(std::string_view file_name) {
  if (!HoldsMessage(file_name)) return ModelNameOfFile(file_name);
  file_name.remove_suffix(kModelMessageSuffix.size());
  return ModelNameOfFile(std::string(file_name) + ".uai");
}

absl::StatusOr<Parsed<Model>> ReadWithinBudget(std::string_view bytes, const std::string& file_name,
                                               const ServerMemory& memory, Reservation& room) {
  if (!memory.shared()) return ReadAnyFormat(bytes, file_name, {});
  constexpr const char* kPurpose = "reading the model";
  constexpr int64_t kGrowth = 4;
  // What a reader needs beside the text and the tables that it counts: names, scopes, an XML tree.
  const int64_t uncounted = std::ssize(bytes) * (HoldsMessage(file_name) ? 4 : 1);
  // The need is known only afterwards, and reserving all would evict every table. So guess, and
  // read again with more if that was too little.
  for (int64_t guess = 2 * std::ssize(bytes) + (64 << 10);; guess *= kGrowth) {
    const int64_t most = std::max<int64_t>(0, memory.Room() - uncounted - std::ssize(bytes));
    const int64_t allowed = std::min(guess, most);
    BRACKET_RETURN_IF_ERROR(memory.Resize(room, kPurpose, allowed + uncounted));
    absl::StatusOr<Parsed<Model>> model = ReadAnyFormat(bytes, file_name, {.max_bytes = allowed});
    if (!absl::IsResourceExhausted(model.status()) || allowed == most) return model;
  }
}

}  // namespace bracket::server
