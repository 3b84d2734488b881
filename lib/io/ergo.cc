#include "lib/io/ergo.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "lib/io/parts_reader.h"
#include "lib/io/source.h"
#include "lib/io/status_macros.h"
#include "lib/io/variable_names.h"

namespace bracket {
namespace {

class ErgoReader : PartsReader {
 public:
  ErgoReader(std::string_view bytes, std::string_view file_name, const ReadOptions& options)
      : PartsReader(bytes, file_name, {options, ModelAllowance::Entries::kLogs}, "variable") {}

  absl::StatusOr<Parsed<Model>> Read() && {
    // A variable has at least a domain size, a parent count, a table size and an entry.
    BRACKET_ASSIGN_OR_RETURN(const int count, ReadCount("variable", 4));
    BRACKET_RETURN_IF_ERROR(ReadDomains(count));
    BRACKET_RETURN_IF_ERROR(AddFactors(count));
    for (int variable = 0; variable < count; ++variable) {
      const std::optional<int64_t> parents = tokens_.NextInteger(0, kMaxArity - 1);
      if (!parents) return tokens_.NotInteger("parent count of " + FactorName(variable));
      BRACKET_RETURN_IF_ERROR(ReadScope(variable, *parents, variable));
      BRACKET_RETURN_IF_ERROR(PromiseTable(variable));
    }
    BRACKET_RETURN_IF_ERROR(ReadTables(TableEntries::kWeights));
    Parsed<Model> parsed{{std::move(graph_)}};
    if (AtEnd()) return parsed;
    BRACKET_RETURN_IF_ERROR(ReadNamesAndLabels(parsed.value));
    if (AtEnd()) return parsed;

    // Words left over within the labels mean that a name held a blank, and the rest have shifted.
    const std::string_view rest = tokens_.rest();
    const size_t blanks =
        std::find_if_not(rest.begin(), rest.end(), Tokens::IsBlank) - rest.begin();
    tokens_.Next();
    if (!rest.substr(blanks).starts_with("/*")) {
      return tokens_.Unexpected("after the labels", "no more words (a name cannot hold a blank)");
    }
    parsed.warnings.push_back(tokens_.Message("after the labels", "ignored the rest of the file"));
    return parsed;
  }

 private:
  bool AtEnd() const { return Tokens(tokens_).Next().empty(); }

  absl::Status ReadNamesAndLabels(Model& model) {
    double names = 3.0 * model.variable_count();  // a variable's is also kept in an index
    for (const int domain : model.domains) names += domain;
    if (!allowance_.TakeNames(names)) return TooLarge("names");
    BRACKET_RETURN_IF_ERROR(ReadNames(model.variable_count(), "names of the variables",
                                      model.variable_names, model.variables_by_name));
    if (AtEnd()) {
      NumberUnnamedStates(model);
      return {};
    }
    for (int variable = 0; variable < model.variable_count(); ++variable) {
      IndicesByName states;
      BRACKET_RETURN_IF_ERROR(ReadNames(model.domains[variable],
                                        "labels of " + Quoted(model.variable_names[variable]),
                                        model.state_names.emplace_back(), states));
    }
    return {};
  }

  absl::Status ReadNames(int count, const std::string& what, std::vector<std::string>& names,
                         IndicesByName& indices) {
    for (int i = 0; i < count; ++i) {
      const std::string& name = names.emplace_back(NextName());
      if (name.empty()) return tokens_.Unexpected(what, "a name");
      if (const auto fault = IndexName(name, indices)) return tokens_.Error(what, *fault);
    }
    return {};
  }
};

}  // namespace

absl::StatusOr<Parsed<Model>> ReadErgo(std::string_view bytes, std::string_view file_name,
                                       const ReadOptions& options) {
  return ErgoReader(bytes, file_name, options).Read();
}

}  // namespace bracket
