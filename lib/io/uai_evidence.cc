#include "lib/io/uai_evidence.h"

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "lib/io/tokens.h"

namespace bracket {
namespace {

using absl::StrCat;
using Domains = std::optional<std::span<const int>>;

// A count, then that many pairs.
absl::StatusOr<Evidence> ReadRecord(Tokens& tokens, Domains domains) {
  const std::optional<int64_t> count = tokens.NextInteger(0, Tokens::kMaxInt);
  if (!count) return tokens.NotInteger("observation count");
  const int64_t variables = domains ? std::ssize(*domains) : Tokens::kMaxInt;
  Evidence evidence;
  absl::flat_hash_map<int64_t, int64_t> state_of;
  for (int64_t i = 1; i <= *count; ++i) {
    const std::optional<int64_t> variable = tokens.NextInteger(0, variables - 1);
    if (!variable) return tokens.NotInteger(StrCat("variable of observation ", i, " of ", *count));
    const auto what = [&] { return StrCat("state of variable ", *variable); };
    const int64_t states = domains ? (*domains)[*variable] : Tokens::kMaxInt;
    const std::optional<int64_t> state = tokens.NextInteger(0, states - 1);
    if (!state) return tokens.NotInteger(what());
    const auto [known, is_new] = state_of.emplace(*variable, *state);
    if (known->second != *state) {
      return tokens.Error(what(), StrCat("observed as both ", known->second, " and ", *state));
    }
    if (is_new) evidence.push_back({static_cast<int>(*variable), static_cast<int>(*state)});
  }
  return evidence;
}

// One way to read the file.
struct Reading {
  absl::StatusOr<Evidence> evidence = Evidence();  // of the last sample
  int64_t samples = 1;
};

Reading ReadAs(EvidenceLayout layout, Tokens tokens, Domains domains) {
  Reading reading;
  if (layout == EvidenceLayout::kCounted) {
    const std::optional<int64_t> samples = tokens.NextInteger(0, Tokens::kMaxInt);
    if (!samples) return {tokens.NotInteger("sample count")};
    reading.samples = *samples;
  }
  for (int64_t i = 0; i < reading.samples && reading.evidence.ok(); ++i) {
    reading.evidence = ReadRecord(tokens, domains);
  }
  if (reading.evidence.ok() && !tokens.Next().empty()) {
    reading.evidence =
        tokens.Unexpected("after the last observation", "the end of the file, going by the count");
  }
  return reading;
}

// Which layout's error to show when neither reads. The numbers of a plain file are odd in count,
// and a counted one opens with 1 and holds at least four if it observes anything.
bool LooksCounted(Tokens tokens) {
  if (!tokens.NextInteger(1, 1)) return false;
  int64_t count = 1;
  while (!tokens.Next().empty()) ++count;
  return count >= 4 && count % 2 == 0;
}

}  // namespace

absl::StatusOr<Parsed<Evidence>> ReadUaiEvidence(std::string_view bytes, std::string_view file_name,
                                                 Domains domains, EvidenceLayout layout) {
  const Tokens start(bytes, file_name);
  Tokens first = start;
  Parsed<Evidence> parsed;
  if (first.NextInteger(0, 0)) {
    if (!first.Next().empty()) {
      parsed.warnings.push_back(first.Message(
          "after the count of 0", "ignored the rest of the file, so nothing is observed"));
    }
    return parsed;
  }
  if (first.last().empty()) {
    return first.Error("observation count", "the file is empty; one that observes nothing holds 0");
  }

  const bool detect = layout == EvidenceLayout::kDetect;
  Reading reading = ReadAs(detect ? EvidenceLayout::kPlain : layout, start, domains);
  if (detect) {
    Reading counted = ReadAs(EvidenceLayout::kCounted, start, domains);
    if (!reading.evidence.ok()) {
      if (counted.evidence.ok() || LooksCounted(start)) reading = std::move(counted);
    } else if (counted.evidence.ok()) {
      parsed.warnings.push_back(first.Message(
          "observation count", StrCat("read as ", counted.samples,
                                      " observations, though the file could also be that many "
                                      "samples in the counted layout")));
    }
  }
  if (!reading.evidence.ok()) return reading.evidence.status();
  if (reading.samples > 1) {
    return first.Error("sample count",
                       StrCat("the file holds ", reading.samples,
                              " samples and a query takes one; give each a file of its own"));
  }
  parsed.value = *std::move(reading.evidence);
  return parsed;
}

std::string WriteUaiEvidence(const Evidence& evidence) {
  std::string text = StrCat(evidence.size(), "\n");
  for (const Observation& seen : evidence) {
    absl::StrAppend(&text, seen.variable, " ", seen.state, "\n");
  }
  return text;
}

}  // namespace bracket
