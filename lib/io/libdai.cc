#include "lib/io/libdai.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "lib/io/listing.h"
#include "lib/io/parts_reader.h"
#include "lib/io/status_macros.h"
#include "lib/io/variable_names.h"

namespace bracket {
namespace {

class LibDaiReader : PartsReader {
 public:
  LibDaiReader(std::string_view bytes, std::string_view file_name, const ReadOptions& options)
      : PartsReader(bytes, file_name, {options, ModelAllowance::Entries::kLogs}) {}

  absl::StatusOr<Parsed<Model>> Read() && {
    // A factor has at least an arity and an entry count.
    BRACKET_ASSIGN_OR_RETURN(const int count, ReadCount("factor", 2));
    BRACKET_RETURN_IF_ERROR(AddFactors(count));
    listings_.resize(count);
    for (int factor = 0; factor < count; ++factor) {
      BRACKET_RETURN_IF_ERROR(ReadLabels(factor));
      BRACKET_RETURN_IF_ERROR(ReadEntries(factor));
    }
    std::vector<std::string> warnings = WarnOfRest();
    BRACKET_ASSIGN_OR_RETURN(Model model, Build());
    return Parsed<Model>{std::move(model), std::move(warnings)};
  }

 private:
  // Until Build, variables are numbered as they first appear.
  absl::Status ReadLabels(int factor) {
    const std::optional<int64_t> arity = tokens_.NextInteger(0, kMaxArity);
    if (!arity) return tokens_.NotInteger("arity of " + FactorName(factor));
    constexpr int kBytesPerLabel = 64;
    Scope& scope = graph_.factors[factor].scope;
    std::vector<int64_t> labels;
    while (std::ssize(labels) < *arity) {
      const std::optional<int64_t> label =
          tokens_.NextInteger(0, std::numeric_limits<int64_t>::max());
      if (!label) return tokens_.NotInteger("label in " + FactorName(factor));
      if (std::find(labels.begin(), labels.end(), *label) != labels.end()) {
        return tokens_.Error("scope of " + FactorName(factor),
                             absl::StrCat("label ", *label, " is repeated"));
      }
      labels.push_back(*label);
    }
    for (const int64_t label : labels) {
      const auto what = [&] {
        return absl::StrCat("size of label ", label, " in ", FactorName(factor));
      };
      const std::optional<int64_t> size = tokens_.NextInteger(1, Tokens::kMaxInt);
      if (!size) return tokens_.NotInteger(what());
      const auto [known, is_new] = variables_by_label_.emplace(label, graph_.variable_count());
      if (is_new) {
        if (!allowance_.Take(kBytesPerLabel)) return TooLarge(what());
        graph_.domains.push_back(static_cast<int>(*size));
      }
      const int earlier = graph_.domains[scope.emplace_back(known->second)];
      if (earlier != *size) {
        return tokens_.Error(
            what(), absl::StrCat("found ", *size, ", but an earlier factor says ", earlier));
      }
    }
    std::reverse(scope.begin(), scope.end());
    return {};
  }

  absl::Status ReadEntries(int factor) {
    const Scope& scope = graph_.factors[factor].scope;
    const double entries = TableSize(scope, graph_.domains);
    if (!allowance_.TakeImpliedTable(scope.size(), entries)) return TooLarge(FactorName(factor));
    const auto size = static_cast<int64_t>(entries);
    const std::optional<int64_t> count = tokens_.NextInteger(0, size);
    if (!count) return tokens_.NotInteger("entry count of " + FactorName(factor));
    if (!allowance_.Take(*count * Listing<double>::kBytesPerEntry))
      return TooLarge(FactorName(factor));
    for (int64_t i = 0; i < *count; ++i) {
      const std::optional<int64_t> index = tokens_.NextInteger(0, size - 1);
      if (!index) return tokens_.NotInteger("index of an entry of " + FactorName(factor));
      double log_value = 0;
      if (values_.Read({&log_value, 1}) == 0) {
        return values_.BadEntry(absl::StrCat("entry ", *index, " of ", FactorName(factor)));
      }
      listings_[factor].Add(*index, log_value);
    }
    if (const std::optional<int64_t> repeat = listings_[factor].FindRepeat()) {
      return tokens_.Error(FactorName(factor), absl::StrCat("entry ", *repeat, " is listed twice"));
    }
    return {};
  }

  absl::StatusOr<Model> Build() {
    Model model;
    const bool labels_are_indices = variables_by_label_.empty() ||
                                    variables_by_label_.rbegin()->first < graph_.variable_count();
    std::vector<int> renumbered(graph_.variable_count());
    for (const auto& [label, variable] : variables_by_label_) {
      renumbered[variable] = model.variable_count();
      model.domains.push_back(graph_.domains[variable]);
      if (labels_are_indices) continue;
      if (!allowance_.TakeNames(3.0 + model.domains.back())) return TooLarge("labels");
      model.variable_names.push_back(absl::StrCat(label));
      model.variables_by_name[model.variable_names.back()] = renumbered[variable];
    }
    if (model.named()) NumberUnnamedStates(model);
    model.factors = std::move(graph_.factors);
    for (size_t i = 0; i < model.factors.size(); ++i) {
      Factor& factor = model.factors[i];
      for (int& variable : factor.scope) variable = renumbered[variable];
      factor.log_values = listings_[i].Expand(TableSize(factor.scope, model.domains), kLogZero);
      listings_[i] = {};
    }
    return model;
  }

  TableReader values_{tokens_, TableEntries::kWeights};
  std::map<int64_t, int> variables_by_label_;
  std::vector<Listing<double>> listings_;  // expanded only once the whole file is accepted
};

}  // namespace

absl::StatusOr<Parsed<Model>> ReadLibDai(std::string_view bytes, std::string_view file_name,
                                         const ReadOptions& options) {
  return LibDaiReader(bytes, file_name, options).Read();
}

}  // namespace bracket
