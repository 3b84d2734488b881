#include "lib/io/cfn.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "lib/io/cfn_variables.h"
#include "lib/io/cost_decimal.h"
#include "lib/io/cost_network.h"
#include "lib/io/cost_writing.h"
#include "lib/io/status_macros.h"

namespace bracket {
namespace {

class CfnReader {
 public:
  CfnReader(std::string_view bytes, std::string_view file_name, const ReadOptions& options)
      : tokens_(bytes, file_name), allowance_(options, ModelAllowance::Entries::kCosts) {}

  absl::StatusOr<Parsed<Model>> Read() && {
    BRACKET_RETURN_IF_ERROR(ReadHeader());
    BRACKET_RETURN_IF_ERROR(Open("variables", "variables"));
    BRACKET_RETURN_IF_ERROR(variables_.Read());
    BRACKET_RETURN_IF_ERROR(Open("functions", "functions"));
    while (!tokens_.TakeClose()) BRACKET_RETURN_IF_ERROR(ReadFunction());
    tokens_.TakeClose();  // some published files lack the last bracket
    if (!tokens_.AtEnd()) return tokens_.Unexpected("after the functions", "the end of the file");
    BRACKET_RETURN_IF_ERROR(FindLenders());
    BRACKET_RETURN_IF_ERROR(variables_.Finish());
    if (!FillCostNetwork(std::move(functions_), model_)) {
      return tokens_.Error("functions",
                           "totals could pass the range of 64 bits; use fewer decimals");
    }
    return Parsed<Model>{std::move(model_), std::move(warnings_)};
  }

 private:
  struct Loan {
    int borrower;
    std::string what;
    std::string lender;
    int64_t at;
  };
  static constexpr int kSeveral = -1;

  absl::Status Tag(const char* tag, const std::string& what) {
    if (!tagged_ || tokens_.TakeWord(tag)) return {};
    return tokens_.Unexpected(what, Quoted(tag));
  }

  absl::Status Open(const char* tag, const std::string& what) {
    BRACKET_RETURN_IF_ERROR(Tag(tag, what));
    return tokens_.TakeOpen() ? absl::OkStatus() : tokens_.Unexpected(what, "an opening bracket");
  }

  absl::Status Close(const std::string& what) {
    return tokens_.TakeClose() ? absl::OkStatus() : tokens_.Unexpected(what, "a closing bracket");
  }

  absl::Status TooLarge(const std::string& what) const {
    return tokens_.source().TooLarge(tokens_.offset(), what, allowance_.Refusal());
  }

  absl::Status ReadHeader() {
    if (!tokens_.TakeOpen()) return tokens_.Unexpected("problem", "an opening bracket");
    tagged_ = tokens_.AtWord();
    BRACKET_RETURN_IF_ERROR(Open("problem", "problem"));
    BRACKET_RETURN_IF_ERROR(Tag("name", "problem"));
    if (!tokens_.AtWord()) return tokens_.Unexpected("problem", "its name");
    tokens_.Advance();
    BRACKET_RETURN_IF_ERROR(Tag("mustbe", "problem"));
    BRACKET_RETURN_IF_ERROR(ReadBound());
    return Close("problem");
  }

  absl::Status ReadBound() {
    std::string_view text = tokens_.text();
    const auto malformed = [&] {
      return tokens_.Unexpected("bound", "< or > and a plain decimal number, such as <100.00");
    };
    if (!tokens_.AtWord() || !(text.starts_with('<') || text.starts_with('>'))) return malformed();
    costs_.maximised = text.starts_with('>');
    text.remove_prefix(std::min(text.find_first_not_of(' ', 1), text.size()));
    if (text.find_first_of("eE") != std::string_view::npos) return malformed();
    const size_t point = text.find('.');
    const size_t decimals = point == std::string_view::npos ? 0 : text.size() - point - 1;
    if (decimals > Costs::kMaxDecimals) {
      return tokens_.Error(
          "bound",
          absl::StrCat("it has ", decimals, " decimals, and the limit is ", Costs::kMaxDecimals));
    }
    costs_.decimals = static_cast<int>(decimals);
    BRACKET_ASSIGN_OR_RETURN(costs_.bound, TakeNumber(text, "bound"));
    return {};
  }

  // `text` is the current word, or the end of it.
  absl::StatusOr<int64_t> TakeNumber(std::string_view text, const std::string& what) {
    using Fit = DecimalCost::Fit;
    const DecimalCost cost = ParseDecimalCost(text, costs_.decimals);
    if (!tokens_.AtWord() || cost.fit == Fit::kNoNumber) return tokens_.Unexpected(what, "a cost");
    if (cost.fit == Fit::kTooLarge) {
      return tokens_.Error(what, absl::StrCat(Quoted(text), " with ", costs_.decimals,
                                              " decimals passes the range of 64 bits"));
    }
    if (cost.fit == Fit::kCut && warnings_.empty()) {
      warnings_.push_back(tokens_.source().Message(
          tokens_.offset(), what,
          absl::StrCat("costs such as ", Quoted(text), " are cut to the ", costs_.decimals,
                       " decimals of the bound; give the bound more to keep them")));
    }
    tokens_.Advance();
    return costs_.maximised ? -cost.units : cost.units;
  }

  // As in toulbar2, `inf` forbids in either direction.
  bool TakeInfinity() {
    return tokens_.TakeWord("inf") ||
           tokens_.TakeWord(costs_.maximised ? "-Infinity" : "Infinity") ||
           (costs_.maximised && tokens_.TakeWord("-inf"));
  }

  absl::StatusOr<int64_t> ReadCost(const std::string& what) {
    if (TakeInfinity()) return Costs::kForbidden;
    return TakeNumber(tokens_.text(), what);
  }

  absl::Status ReadFunction() {
    const int function = static_cast<int>(functions_.size());
    std::string what = absl::StrCat("function ", function);
    if (!allowance_.TakeFactors(2)) return TooLarge(what);  // the lists keep room to grow
    if (tokens_.AtWord()) {
      what = "function " + Quoted(tokens_.Name());
      const auto [known, is_new] = functions_by_name_.emplace(tokens_.Name(), function);
      if (!is_new) known->second = kSeveral;
      tokens_.Advance();
    }
    if (!tokens_.TakeOpen()) return tokens_.Unexpected(what, "an opening bracket");
    functions_.emplace_back();
    BRACKET_RETURN_IF_ERROR(ReadScope(what));
    BRACKET_RETURN_IF_ERROR(ReadTable(what));
    return Close(what);
  }

  absl::Status ReadScope(const std::string& what) {
    BRACKET_RETURN_IF_ERROR(Open("scope", what));
    Scope& scope = model_.factors.emplace_back().scope;
    while (!tokens_.TakeClose()) {
      const int64_t at = tokens_.offset();
      BRACKET_ASSIGN_OR_RETURN(scope.emplace_back(), variables_.ReadVariable(what));
      if (scope.size() > kMaxArity) {
        return tokens_.Error("scope of " + what, absl::StrCat("it has more than the limit of ",
                                                              kMaxArity, " variables"));
      }
      if (std::count(scope.begin(), scope.end(), scope.back()) > 1) {
        return tokens_.source().Error(
            at, "scope of " + what,
            absl::StrCat("variable ", model_.Label(scope.back()), " is repeated"));
      }
    }
    return {};
  }

  bool TakeDefaultCostTag() {
    if (tagged_) return tokens_.TakeWord("defaultcost");
    return tokens_.AtWord() &&
           (tokens_.text() == "inf" || tokens_.text().find_first_of("+-.0123456789") == 0);
  }

  absl::Status ReadTable(const std::string& what) {
    const bool sparse = TakeDefaultCostTag();
    if (sparse) {
      BRACKET_ASSIGN_OR_RETURN(functions_.back().default_cost, ReadCost(what));
    }
    if (tagged_ && tokens_.TakeWord("type")) return RefuseGlobal(tokens_.Name(), what);
    BRACKET_RETURN_IF_ERROR(Tag("costs", what));
    if (tokens_.TakeOpen()) return sparse ? ReadTuples(what) : ReadDense(what);
    if (!tokens_.AtWord()) return tokens_.Unexpected(what, "a list of costs");

    loans_.push_back(
        {static_cast<int>(functions_.size()) - 1, what, tokens_.Name(), tokens_.offset()});
    tokens_.Advance();
    if (!tagged_ && tokens_.AtOpen()) return RefuseGlobal(loans_.back().lender, what);
    if (sparse) return tokens_.Error(what, "a function that shares a table has no default cost");
    return allowance_.TakeImpliedTable(scope().size(), entries()) ? absl::OkStatus()
                                                                  : TooLarge(what);
  }

  absl::Status RefuseGlobal(const std::string& type, const std::string& what) const {
    return tokens_.Error(what, absl::StrCat("the global cost function ", Quoted(type),
                                            " is not supported; only tables are"));
  }

  absl::Status ReadDense(const std::string& what) {
    const double size = entries();
    const auto wrong_count = [&](const std::string& found) {
      return tokens_.Error(what,
                           absl::StrCat("its scope calls for ", size, " costs, found ", found));
    };
    // A cost takes at least two bytes. If there is no room for all, the count fails below.
    const double room = std::min(size, 0.5 * (tokens_.source().bytes.size() - tokens_.offset()));
    if (!allowance_.TakeTable(scope().size(), room)) return TooLarge(what);
    std::vector<int64_t>& table = functions_.back().dense;
    table.reserve(static_cast<size_t>(room));
    while (!tokens_.AtClose()) {
      if (tokens_.AtWord() && table.size() >= size) return wrong_count("more");
      BRACKET_ASSIGN_OR_RETURN(const int64_t cost, ReadCost(what));
      table.push_back(cost);
    }
    return table.size() < size ? wrong_count(absl::StrCat(table.size())) : Close(what);
  }

  absl::Status ReadTuples(const std::string& what) {
    if (!allowance_.TakeImpliedTable(scope().size(), entries())) return TooLarge(what);
    Listing<int64_t>& tuples = functions_.back().tuples;
    while (!tokens_.AtClose()) {
      if (!allowance_.Take(Listing<int64_t>::kBytesPerEntry)) return TooLarge(what);
      int64_t index = 0;
      for (const int variable : scope()) {
        BRACKET_ASSIGN_OR_RETURN(const int state, variables_.ReadState(variable, what));
        index = index * model_.domains[variable] + state;
      }
      BRACKET_ASSIGN_OR_RETURN(const int64_t cost, ReadCost(what));
      tuples.Add(index, cost);
    }
    const std::optional<int64_t> repeat = tuples.FindRepeat();
    if (!repeat) return Close(what);
    std::string cause = "the tuple of states ( ";
    AppendTuple(*repeat, scope(), model_.domains, ' ', cause);
    return tokens_.Error(what, cause + ") is listed twice");
  }

  absl::Status FindLenders() {
    // Every borrower is marked first, so that none is taken for a lender.
    for (const Loan& loan : loans_) functions_[loan.borrower].lender = loan.borrower;
    for (const Loan& loan : loans_) {
      const auto refuse = [&](const char* cause) {
        return tokens_.source().Error(
            loan.at, loan.what,
            absl::StrCat("it shares the table of ", Quoted(loan.lender), cause));
      };
      const auto found = functions_by_name_.find(loan.lender);
      if (found == functions_by_name_.end()) return refuse(", but no function has that name");
      const int lender = found->second;
      if (lender == kSeveral) return refuse(", but several functions have that name");
      if (functions_[lender].lender) return refuse(", which has none of its own");
      if (!SameShape(model_.factors[loan.borrower].scope, model_.factors[lender].scope,
                     model_.domains)) {
        return refuse(", whose domain sizes differ");
      }
      functions_[loan.borrower].lender = lender;
      functions_[loan.borrower].default_cost = functions_[lender].default_cost;
    }
    return {};
  }

  // Of the function that is being read.
  const Scope& scope() const { return model_.factors.back().scope; }
  double entries() const { return TableSize(scope(), model_.domains); }

  CfnTokens tokens_;
  ModelAllowance allowance_;
  Model model_;
  Costs& costs_ = model_.costs.emplace();
  CfnVariables variables_{tokens_, allowance_, model_};
  bool tagged_ = false;  // whether fields have their JSON tags, which is all or none
  std::vector<WrittenCosts> functions_;
  absl::flat_hash_map<std::string, int> functions_by_name_;
  std::vector<Loan> loans_;
  std::vector<std::string> warnings_;
};

}  // namespace

absl::StatusOr<Parsed<Model>> ReadCfn(std::string_view bytes, std::string_view file_name,
                                      const ReadOptions& options) {
  return CfnReader(bytes, file_name, options).Read();
}

}  // namespace bracket
