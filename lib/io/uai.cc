#include "lib/io/uai.h"

#include "absl/strings/match.h"
#include "lib/io/parts_reader.h"
#include "lib/io/status_macros.h"

namespace bracket {
namespace {

class UaiReader : PartsReader {
 public:
  UaiReader(std::string_view bytes, std::string_view file_name, const ReadOptions& options)
      : PartsReader(bytes, file_name, {options, ModelAllowance::Entries::kLogs}) {}

  absl::StatusOr<Parsed<Model>> Read(TableEntries entries) && {
    BRACKET_RETURN_IF_ERROR(ReadType());
    BRACKET_ASSIGN_OR_RETURN(const int variables, ReadCount("variable", 1));
    BRACKET_RETURN_IF_ERROR(ReadDomains(variables));
    BRACKET_RETURN_IF_ERROR(ReadScopes());
    BRACKET_RETURN_IF_ERROR(CheckFreeVariables());
    BRACKET_RETURN_IF_ERROR(ReadTables(entries));
    std::vector<std::string> warnings = WarnOfRest();
    return Parsed<Model>{{std::move(graph_)}, std::move(warnings)};
  }

 private:
  absl::Status ReadType() {
    const std::string_view word = tokens_.Next();
    const absl::string_view type(word.data(), word.size());
    if (absl::EqualsIgnoreCase(type, "MARKOV") || absl::EqualsIgnoreCase(type, "BAYES")) return {};
    return tokens_.Unexpected("model type", "MARKOV or BAYES");
  }

  absl::Status ReadScopes() {
    // A factor has at least an arity, a table size and an entry.
    BRACKET_ASSIGN_OR_RETURN(const int count, ReadCount("factor", 3));
    BRACKET_RETURN_IF_ERROR(AddFactors(count));
    for (int factor = 0; factor < count; ++factor) {
      const std::optional<int64_t> arity = tokens_.NextInteger(0, kMaxArity);
      if (!arity) return tokens_.NotInteger("arity of " + FactorName(factor));
      BRACKET_RETURN_IF_ERROR(ReadScope(factor, *arity));
      BRACKET_RETURN_IF_ERROR(PromiseTable(factor));
    }
    return {};
  }
};

}  // namespace

absl::StatusOr<Parsed<Model>> ReadUai(std::string_view bytes, std::string_view file_name,
                                      const ReadOptions& options) {
  return UaiReader(bytes, file_name, options).Read(TableEntries::kWeights);
}

absl::StatusOr<Parsed<Model>> ReadLg(std::string_view bytes, std::string_view file_name,
                                     const ReadOptions& options) {
  return UaiReader(bytes, file_name, options).Read(TableEntries::kLogs);
}

}  // namespace bracket
