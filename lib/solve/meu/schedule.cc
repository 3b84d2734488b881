// Maximum expected utility. Expectation is linear, so each utility table becomes a table over the
// decisions upstream of it, and maximising their sum is an MPE. Where such a table is out of reach,
// the whole becomes a marginal MAP instead.

#include <algorithm>
#include <cmath>

#include "lib/solve/algorithms.h"
#include "lib/solve/meu/expectation.h"
#include "lib/solve/sub_solve.h"

namespace bracket {
namespace {

class Chooser {
 public:
  explicit Chooser(const Job& job)
      : job_(job),
        model_(job.model.definition()),
        diagram_(model_, job.query.evidence),
        utilities_(model_.utilities) {}

  StopReason Run() {
    job_.board.OfferUpper(Total(Most));
    // Half the time may go to the evidence, or all of it until it is known to be possible.
    BoundEvidence(job_.resources.stop.SecondsLeft() / 2);
    if (evidence_.log_lower == kLogZero && evidence_.stop_reason == StopReason::kTime)
      BoundEvidence(kInfinity);
    if (evidence_.outcome == Outcome::kImpossible) job_.board.OfferUpper(-kInfinity);
    if (evidence_.log_lower == kLogZero) return evidence_.stop_reason;
    OfferRange();
    const bool tabulated = Tabulate();
    if (job_.resources.stop.Reached()) return StopReason::kFinished;
    const StopReason reason = tabulated ? MaximiseTables() : MaximiseBySelector();
    if (reason != StopReason::kNone) return reason;
    // The decisions are proved, but their worth is known only as well as the evidence's
    // probability and the utilities' range allow.
    return evidence_.outcome == Outcome::kStopped ? evidence_.stop_reason : StopReason::kFinished;
  }

 private:
  double Total(double (*of)(const UtilityTable&)) const {
    long double total = 0;
    for (const UtilityTable& table : utilities_) total += of(table);
    return static_cast<double>(total);
  }

  void OfferRange() {
    job_.board.OfferChoice(diagram_.DefaultChoice(), Total(Least));
    job_.board.OfferUpper(Total(Most));
  }

  void BoundEvidence(double seconds) {
    Diagram::Ancestry part = diagram_.AncestryOf({});
    double proved = kInfinity;
    evidence_ = SubSolve(job_, std::move(part.graph),
                         {.task = Task::kPr, .evidence = std::move(part.evidence)}, seconds,
                         {.on_upper = [&](double upper) { proved = upper; }});
    evidence_.log_upper = proved;
  }

  // Replaces every table by its expectation if that is quick for all, and returns whether it is.
  // Otherwise only small expectations replace theirs, since large ones would slow the marginal MAP.
  bool Tabulate() {
    constexpr double kMostEntries = 1 << 21;
    constexpr size_t kSmall = 256;
    job_.board.SetMethod("expected utilities by elimination");
    const Stop slice(job_.resources.stop, job_.resources.stop.SecondsLeft() / 2);
    const Resources resources = job_.resources.Until(slice);
    std::vector<std::optional<UtilityTable>> expectations(utilities_.size());
    bool all = true;
    double ceiling = 0;
    for (size_t i = 0; i < utilities_.size(); ++i) {
      std::optional<UtilityTable>& expectation = expectations[i];
      if (!slice.Reached())
        expectation = ExpectationOf(utilities_[i], diagram_, kMostEntries, resources);
      if (expectation && !Reserve(*expectation)) expectation.reset();
      all &= expectation.has_value();
      ceiling += expectation ? Most(*expectation)
                 : slice.Reached()
                     ? Most(utilities_[i])
                     : CeilingOf(utilities_[i], diagram_, evidence_.log_lower, resources);
    }
    job_.board.OfferUpper(ceiling);
    for (size_t i = 0; i < utilities_.size(); ++i) {
      if (all || (expectations[i] && expectations[i]->values.size() <= kSmall))
        utilities_[i] = std::move(*expectations[i]);
    }
    OfferRange();
    return all;
  }

  bool Reserve(const UtilityTable& table) {
    constexpr double kCopies = 3;  // with those of the sub-solve
    std::optional<Reservation> room = Reservation::Make(
        job_.resources.memory, kCopies * sizeof(double) * static_cast<double>(table.values.size()));
    if (room) reservations_.push_back(std::move(*room));
    return room.has_value();
  }

  // `state_of` has a state for each decision that matters, and -1 for other variables.
  void Offer(const Assignment& state_of, double lower) {
    Assignment choice = diagram_.DefaultChoice();
    for (size_t i = 0; i < choice.size(); ++i) {
      const int variable = model_.decisions[i].variable;
      if (!diagram_.observed(variable) && state_of[variable] >= 0) choice[i] = state_of[variable];
    }
    job_.board.OfferChoice(choice, lower);
  }

  StopReason MaximiseTables() {
    FactorGraph graph{std::vector<int>(model_.domains.size(), 1)};
    for (UtilityTable& table : utilities_) {
      for (const int variable : table.scope) graph.domains[variable] = model_.domains[variable];
      graph.factors.push_back({std::move(table.scope), std::move(table.values)});
    }
    const auto on_lower = [&](double lower, const Assignment& states) { Offer(states, lower); };
    const auto on_upper = [&](double upper) { job_.board.OfferUpper(upper); };
    return SubSolve(job_, std::move(graph), {}, kInfinity, {on_lower, on_upper}).stop_reason;
  }

  StopReason MaximiseBySelector() {
    Diagram::Ancestry part = SelectorModel(utilities_, diagram_);
    const double least = Total(Least);
    Assignment state_of(model_.domains.size(), -1);
    const auto on_lower = [&](double log_lower, const Assignment& states) {
      for (size_t i = 0; i < states.size(); ++i) state_of[part.variables[part.open[i]]] = states[i];
      Offer(state_of, UtilityFromLogs(least, log_lower, evidence_.log_upper).lower);
    };
    const auto on_upper = [&](double log_upper) {
      job_.board.OfferUpper(UtilityFromLogs(least, log_upper, evidence_.log_lower).upper);
    };
    const Query query{part.open.empty() ? Task::kPr : Task::kMmap, part.evidence, part.open};
    return SubSolve(job_, std::move(part.graph), query, kInfinity, {on_lower, on_upper})
        .stop_reason;
  }

  const Job& job_;
  const Model& model_;
  const Diagram diagram_;
  std::vector<UtilityTable> utilities_;  // each the model's, or its expectation
  std::vector<Reservation> reservations_;
  Answer evidence_;  // bounds on its probability, which no decision changes
};

}  // namespace

absl::StatusOr<StopReason> RunAutoMeu(const Job& job) { return Chooser(job).Run(); }

}  // namespace bracket
