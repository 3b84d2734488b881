#include "lib/io/wcsp.h"

#include <charconv>

#include "absl/strings/str_cat.h"
#include "lib/io/cost_network.h"
#include "lib/io/parts_reader.h"
#include "lib/io/status_macros.h"

namespace bracket {
namespace {

class WcspReader : PartsReader {
 public:
  WcspReader(std::string_view bytes, std::string_view file_name, const ReadOptions& options)
      : PartsReader(bytes, file_name, {options, ModelAllowance::Entries::kCosts}, "function") {}

  absl::StatusOr<Parsed<Model>> Read() && {
    BRACKET_RETURN_IF_ERROR(ReadHeader());
    for (int function = 0; function < std::ssize(functions_); ++function) {
      BRACKET_RETURN_IF_ERROR(ReadFunction(function));
    }
    BRACKET_RETURN_IF_ERROR(CheckFreeVariables());
    std::vector<std::string> warnings = WarnOfRest();
    Parsed<Model> parsed{{std::move(graph_)}, std::move(warnings)};
    parsed.value.costs = Costs{.bound = bound_};
    FillCostNetwork(std::move(functions_), parsed.value);  // no cost is negative, so it succeeds
    return parsed;
  }

 private:
  std::optional<int64_t> NextCost() { return tokens_.NextInteger(0, Costs::kForbidden); }

  // The magnitude of the last token, if that is a negative whole number.
  std::optional<int64_t> LastNegated() const {
    const std::string_view text = tokens_.last();
    int value = 0;
    const char* const stop = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
    if (value >= 0 || stop != text.data() + text.size()) return std::nullopt;
    return -int64_t{value};
  }

  absl::Status ReadHeader() {
    if (NextName().empty()) return tokens_.Unexpected("problem name", "a name");
    BRACKET_ASSIGN_OR_RETURN(const int variables, ReadCount("variable", 1));
    if (!tokens_.NextInteger(0, Tokens::kMaxInt)) return tokens_.NotInteger("largest domain size");
    // A function has at least an arity, a default cost and a tuple count.
    BRACKET_ASSIGN_OR_RETURN(const int functions, ReadCount("function", 3));
    BRACKET_RETURN_IF_ERROR(AddFactors(functions));
    functions_.resize(functions);
    const std::optional<int64_t> bound = NextCost();
    if (!bound) return tokens_.NotInteger("upper bound");
    bound_ = *bound;

    absl::Status status = ReadDomains(variables);
    if (status.ok() || !LastNegated()) return status;
    return tokens_.Error("domain size " + tokens_.QuotedLast(),
                         "a negative size declares an interval variable, which is not supported");
  }

  absl::Status ReadFunction(int function) {
    std::optional<int64_t> arity = tokens_.NextInteger(0, kMaxArity);
    const bool lends = !arity;
    if (lends) arity = LastNegated();
    if (!arity || *arity > kMaxArity) return tokens_.NotInteger("arity of " + FactorName(function));
    BRACKET_RETURN_IF_ERROR(ReadScope(function, *arity));

    const std::optional<int64_t> default_cost = NextCost();
    if (!default_cost) {
      if (LastNegated() != 1) return tokens_.NotInteger("default cost of " + FactorName(function));
      tokens_.Next();
      return tokens_.Error(FactorName(function),
                           absl::StrCat("the global cost function ", tokens_.QuotedLast(),
                                        " is not supported; only tables are"));
    }
    functions_[function].default_cost = *default_cost;

    const std::optional<int64_t> count = tokens_.NextInteger(0, Costs::kForbidden);
    if (!count) {
      const std::optional<int64_t> number = LastNegated();
      if (!number) return tokens_.NotInteger("tuple count of " + FactorName(function));
      if (lends)
        return tokens_.Error(FactorName(function), "it both offers a shared table and reuses one");
      return Borrow(function, *number);
    }
    if (lends) lenders_.push_back(function);
    return ReadTuples(function, *count);
  }

  absl::Status Borrow(int function, int64_t number) {
    if (number > std::ssize(lenders_)) {
      return tokens_.Error(FactorName(function),
                           absl::StrCat("it reuses shared table ", number, ", but ",
                                        lenders_.size(), " have been defined so far"));
    }
    const int lender = lenders_[number - 1];
    const Scope& scope = graph_.factors[function].scope;
    if (!SameShape(scope, graph_.factors[lender].scope, graph_.domains)) {
      return tokens_.Error(FactorName(function),
                           absl::StrCat("its domain sizes differ from those of shared table ",
                                        number, ", which is ", FactorName(lender)));
    }
    // A listing may repeat tuples, and each borrower goes through it all.
    const double work =
        std::max<double>(TableSize(scope, graph_.domains), functions_[lender].tuples.size());
    if (!allowance_.TakeImpliedTable(scope.size(), work)) return TooLarge(FactorName(function));
    functions_[function].lender = lender;
    // toulbar2 shares a small table whole, and of a larger one only the tuples.
    constexpr size_t kLargestSharedWhole = 3;
    if (scope.size() <= kLargestSharedWhole) {
      functions_[function].default_cost = functions_[lender].default_cost;
    }
    return {};
  }

  absl::Status ReadTuples(int function, int64_t count) {
    const Scope& scope = graph_.factors[function].scope;
    if (!tokens_.MayHold(static_cast<double>(count) * (scope.size() + 1))) {
      return tokens_.CannotHold("tuple count of " + FactorName(function),
                                absl::StrCat(count, " tuples"));
    }
    if (!allowance_.TakeImpliedTable(scope.size(), TableSize(scope, graph_.domains)) ||
        !allowance_.Take(count * Listing<int64_t>::kBytesPerEntry)) {
      return TooLarge(FactorName(function));
    }
    for (int64_t tuple = 0; tuple < count; ++tuple) {
      const auto place = [&] {
        return absl::StrCat("tuple ", tuple, " of ", FactorName(function));
      };
      int64_t index = 0;
      for (const int variable : scope) {
        const std::optional<int64_t> state = tokens_.NextInteger(0, graph_.domains[variable] - 1);
        if (!state) {
          return tokens_.NotInteger(absl::StrCat("state of variable ", variable, " in ", place()));
        }
        index = index * graph_.domains[variable] + *state;
      }
      const std::optional<int64_t> cost = NextCost();
      if (!cost) return tokens_.NotInteger("cost of " + place());
      functions_[function].tuples.Add(index, *cost);
    }
    return {};
  }

  int64_t bound_ = 0;
  std::vector<WrittenCosts> functions_;
  std::vector<int> lenders_;  // the functions that declared their tables shared
};

}  // namespace

absl::StatusOr<Parsed<Model>> ReadWcsp(std::string_view bytes, std::string_view file_name,
                                       const ReadOptions& options) {
  return WcspReader(bytes, file_name, options).Read();
}

}  // namespace bracket
