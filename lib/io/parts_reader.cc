#include "lib/io/parts_reader.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"

namespace bracket {
namespace {

// Resizes an empty vector. One call that maps all its pages costs less than a fault for each.
template <typename T>
void Allocate(std::vector<T>& items, size_t count) {
  constexpr size_t kWorthACall = 32 << 10;
  if (size_t bytes = count * sizeof(T); bytes >= kWorthACall) {
    items.reserve(count);
    void* start = items.data();
    if (std::align(getpagesize(), 1, start, bytes)) madvise(start, bytes, MADV_POPULATE_WRITE);
  }
  items.resize(count);
}

}  // namespace

absl::StatusOr<int> PartsReader::ReadCount(const std::string& thing, int tokens_each) {
  const std::optional<int64_t> count = tokens_.NextInteger(0, Tokens::kMaxInt);
  if (!count) return tokens_.NotInteger(thing + " count");
  if (!tokens_.MayHold(static_cast<double>(*count) * tokens_each)) {
    return tokens_.CannotHold(thing + " count", absl::StrCat(*count, " ", thing, "s"));
  }
  return static_cast<int>(*count);
}

absl::Status PartsReader::ReadDomains(int count) {
  if (!allowance_.Take(2.0 * count * sizeof(int))) return TooLarge("variable count");
  domain_tokens_ = tokens_;
  graph_.domains.resize(count);
  last_factor_of_.assign(count, -1);
  for (int variable = 0; variable < count; ++variable) {
    const std::optional<int64_t> domain = tokens_.NextInteger(1, Tokens::kMaxInt);
    if (!domain) return tokens_.NotInteger(absl::StrCat("domain size of variable ", variable));
    graph_.domains[variable] = static_cast<int>(*domain);
  }
  return {};
}

absl::Status PartsReader::AddFactors(int count) {
  if (!allowance_.TakeFactors(count)) return TooLarge(absl::StrCat(noun_, " count"));
  Allocate(graph_.factors, count);
  return {};
}

absl::Status PartsReader::ReadScope(int factor, int count, std::optional<int> child) {
  Scope& scope = graph_.factors[factor].scope;
  scope.resize(count + child.has_value());
  if (child) last_factor_of_[scope.back() = *child] = factor;
  for (int& variable : std::span(scope).first(count)) {
    const std::optional<int64_t> index = tokens_.NextInteger(0, graph_.variable_count() - 1);
    if (!index) return tokens_.NotInteger("variable in the scope of " + FactorName(factor));
    variable = static_cast<int>(*index);
    if (std::exchange(last_factor_of_[variable], factor) != factor) continue;
    return tokens_.Error("scope of " + FactorName(factor),
                         absl::StrCat("variable ", variable,
                                      variable == child ? " is its own parent" : " is repeated"));
  }
  return {};
}

absl::Status PartsReader::PromiseTable(int factor) {
  const Scope& scope = graph_.factors[factor].scope;
  const double entries = TableSize(scope, graph_.domains);
  promised_entries_ += entries;
  if (!tokens_.MayHold(promised_entries_)) {
    return tokens_.CannotHold(
        "scope of " + FactorName(factor),
        absl::StrCat("the ", promised_entries_, " table entries promised so far"));
  }
  if (!allowance_.TakeTable(scope.size(), entries)) return TooLarge(FactorName(factor));
  return {};
}

absl::Status PartsReader::CheckFreeVariables() {
  const std::optional<TooManyFreeStates> excess = CheckVariablesInNoFactor(graph_);
  if (!excess) return {};
  for (int i = 0; i <= excess->variable; ++i) domain_tokens_.Next();
  return domain_tokens_.Error(absl::StrCat("domain size of variable ", excess->variable),
                              excess->cause);
}

absl::Status PartsReader::ReadTables(TableEntries entries) {
  TableReader reader(tokens_, entries);
  for (size_t index = 0; index < graph_.factors.size(); ++index) {
    Factor& factor = graph_.factors[index];
    const auto size = static_cast<int64_t>(TableSize(factor.scope, graph_.domains));
    if (!tokens_.NextInteger(size, size)) {
      return tokens_.Unexpected("table size of " + FactorName(index),
                                absl::StrCat(size, " (the product of its scope's domain sizes)"));
    }
    Allocate(factor.log_values, size);
    if (const size_t filled = reader.Read(factor.log_values); filled < size) {
      return reader.BadEntry(absl::StrCat("entry ", filled, " of ", FactorName(index)));
    }
  }
  return {};
}

std::string_view PartsReader::NextName() {
  const std::string_view start = tokens_.Next();
  if (start.empty()) return start;
  const std::string_view rest = tokens_.rest();
  const size_t more = std::find_if(rest.begin(), rest.end(), Tokens::IsBlank) - rest.begin();
  tokens_.SkipTo(rest.data() + more);
  return {start.data(), start.size() + more};
}

std::vector<std::string> PartsReader::WarnOfRest() {
  if (tokens_.Next().empty()) return {};
  return {tokens_.Message(
      "after the last table",
      absl::StrCat("ignored the rest of the file, from ", tokens_.QuotedLast(), "; is the ", noun_,
                   " count of ", graph_.factors.size(), " too low?"))};
}

absl::Status PartsReader::TooLarge(const std::string& what) const {
  return absl::ResourceExhaustedError(tokens_.Message(what, allowance_.Refusal()));
}

std::string PartsReader::FactorName(size_t factor) const {
  return absl::StrCat(noun_, " ", factor);
}

}  // namespace bracket
