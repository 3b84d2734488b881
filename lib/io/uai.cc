#include "lib/io/uai.h"

#include <sys/mman.h>
#include <unistd.h>

#include <memory>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/io/log_decimal.h"
#include "lib/io/table_reader.h"
#include "lib/io/tokens.h"

namespace bracket {
namespace {

using absl::StrCat;

// The file's length bounds everything else. These two cost it next to nothing, yet an answer lists
// every state, and a scope is a clique whose edges are the square of its length.
constexpr int64_t kMaxStatesInNoFactor = 5'000'000;
constexpr int kMaxArity = 1000;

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

class UaiReader {
 public:
  UaiReader(std::string_view bytes, std::string_view file_name) : tokens_(bytes, file_name) {}

  absl::StatusOr<Parsed<FactorGraph>> Read() && {
    absl::Status status = ReadType();
    if (status.ok()) status = ReadDomains();
    if (status.ok()) status = ReadScopes();
    if (status.ok()) status = CheckVariablesInNoFactor();
    if (status.ok()) status = ReadTables();
    if (!status.ok()) return status;

    Parsed<FactorGraph> parsed{std::move(graph_)};
    if (!tokens_.Next().empty()) {
      parsed.warnings.push_back(tokens_.Message(
          "after the last table",
          StrCat("ignored the rest of the file, from ", tokens_.QuotedLast(),
                 "; is the factor count of ", parsed.value.factors.size(), " too low?")));
    }
    return parsed;
  }

 private:
  absl::Status ReadType() {
    const std::string_view word = tokens_.Next();
    const absl::string_view type(word.data(), word.size());
    if (absl::EqualsIgnoreCase(type, "MARKOV") || absl::EqualsIgnoreCase(type, "BAYES")) return {};
    return tokens_.Unexpected("model type", "MARKOV or BAYES");
  }

  absl::Status ReadDomains() {
    const std::optional<int64_t> count = tokens_.NextInteger(0, Tokens::kMaxInt);
    if (!count) return tokens_.NotInteger("variable count");
    if (!tokens_.MayHold(*count)) {
      return tokens_.CannotHold("variable count", StrCat(*count, " variables"));
    }
    domain_tokens_ = tokens_;
    graph_.domains.resize(*count);
    for (int variable = 0; variable < *count; ++variable) {
      const std::optional<int64_t> domain = tokens_.NextInteger(1, Tokens::kMaxInt);
      if (!domain) return tokens_.NotInteger(StrCat("domain size of variable ", variable));
      graph_.domains[variable] = static_cast<int>(*domain);
    }
    return {};
  }

  absl::Status ReadScopes() {
    const std::optional<int64_t> count = tokens_.NextInteger(0, Tokens::kMaxInt);
    if (!count) return tokens_.NotInteger("factor count");
    // A factor has at least an arity, a table size and an entry.
    if (!tokens_.MayHold(3.0 * *count)) {
      return tokens_.CannotHold("factor count", StrCat(*count, " factors"));
    }
    Allocate(graph_.factors, *count);
    last_factor_of_.assign(graph_.domains.size(), -1);
    double entries = 0;
    for (int factor = 0; factor < *count; ++factor) {
      if (absl::Status status = ReadScope(factor); !status.ok()) return status;
      entries += TableSize(graph_.factors[factor].scope, graph_.domains);
      if (!tokens_.MayHold(entries)) {
        return tokens_.CannotHold(ScopeName(factor),
                                  StrCat("the ", entries, " table entries promised so far"));
      }
    }
    return {};
  }

  static std::string ScopeName(int factor) { return StrCat("scope of factor ", factor); }

  absl::Status ReadScope(int factor) {
    const std::optional<int64_t> arity = tokens_.NextInteger(0, kMaxArity);
    if (!arity) return tokens_.NotInteger(StrCat("arity of factor ", factor));
    Scope& scope = graph_.factors[factor].scope;
    scope.resize(*arity);
    for (int& variable : scope) {
      const std::optional<int64_t> index = tokens_.NextInteger(0, graph_.variable_count() - 1);
      if (!index) return tokens_.NotInteger(StrCat("variable in the ", ScopeName(factor)));
      variable = static_cast<int>(*index);
      if (std::exchange(last_factor_of_[variable], factor) == factor) {
        return tokens_.Error(ScopeName(factor), StrCat("variable ", variable, " is repeated"));
      }
    }
    return {};
  }

  absl::Status CheckVariablesInNoFactor() {
    int64_t states = 0;
    for (int variable = 0; variable < graph_.variable_count(); ++variable) {
      if (last_factor_of_[variable] < 0) states += graph_.domains[variable];
      if (states <= kMaxStatesInNoFactor) continue;
      for (int i = 0; i <= variable; ++i) domain_tokens_.Next();
      return domain_tokens_.Error(StrCat("domain size of variable ", variable),
                                  StrCat("the variables in no factor have more than the limit of ",
                                         kMaxStatesInNoFactor, " states in all"));
    }
    return {};
  }

  absl::Status ReadTables() {
    TableReader reader(tokens_);
    for (size_t index = 0; index < graph_.factors.size(); ++index) {
      Factor& factor = graph_.factors[index];
      const auto size = static_cast<int64_t>(TableSize(factor.scope, graph_.domains));
      if (!tokens_.NextInteger(size, size)) {
        return tokens_.Unexpected(StrCat("table size of factor ", index),
                                  StrCat(size, " (the product of its scope's domain sizes)"));
      }
      Allocate(factor.log_values, size);
      if (const size_t filled = reader.Read(factor.log_values); filled < size) {
        return reader.BadEntry(StrCat("entry ", filled, " of factor ", index));
      }
    }
    return {};
  }

  Tokens tokens_;
  Tokens domain_tokens_ = tokens_;
  FactorGraph graph_;
  std::vector<int> last_factor_of_;  // for each variable, or -1
};

void AppendTable(std::span<const double> log_values, int row_length, std::string& text) {
  absl::StrAppend(&text, "\n", log_values.size(), "\n");
  for (size_t i = 0; i < log_values.size(); ++i) {
    AppendDecimalOfLog(log_values[i], text);
    text += (i + 1) % row_length == 0 ? '\n' : ' ';
  }
}

}  // namespace

absl::StatusOr<Parsed<FactorGraph>> ReadUai(std::string_view bytes, std::string_view file_name) {
  return UaiReader(bytes, file_name).Read();
}

std::string WriteUai(const FactorGraph& graph) {
  const bool has_constant = graph.log_constant != 0;
  std::string text =
      StrCat("MARKOV\n", graph.variable_count(), "\n", absl::StrJoin(graph.domains, " "), "\n",
             graph.factors.size() + has_constant, "\n");
  for (const Factor& factor : graph.factors) {
    absl::StrAppend(&text, factor.scope.size());
    for (const int variable : factor.scope) absl::StrAppend(&text, " ", variable);
    text += '\n';
  }
  if (has_constant) text += "0\n";
  for (const Factor& factor : graph.factors) {
    const int row_length = factor.scope.empty() ? 1 : graph.domains[factor.scope.back()];
    AppendTable(factor.log_values, row_length, text);
  }
  if (has_constant) AppendTable({&graph.log_constant, 1}, 1, text);
  return text;
}

}  // namespace bracket
