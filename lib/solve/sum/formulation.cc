#include "lib/solve/sum/formulation.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/kernel/log_sum.h"
#include "lib/simplify/noisy_or_sums.h"

namespace bracket {
namespace {

constexpr double kExactRank = 1000;  // above that of any approximate method

// `partial`, of the source's variables, as an order of all that survive.
std::vector<int> CompleteOrder(std::span<const int> partial, const Trail& trail) {
  std::vector<int> numbers(trail.final_domains.size(), -1);
  for (int i = 0; i < trail.survivors.size(); ++i) numbers[trail.survivors[i]] = i;
  std::vector<int> order;
  for (const std::span<const int> list : {partial, std::span<const int>(trail.survivors)}) {
    for (const int variable : list) {
      if (numbers[variable] >= 0) order.push_back(std::exchange(numbers[variable], -1));
    }
  }
  return order;
}

}  // namespace

std::unique_ptr<Formulation> Formulation::Make(const Job& job, const Options& options) {
  const FactorGraph& model = job.model.graph();
  const Stop& stop = job.resources.stop;
  std::vector<bool> wanted(model.domains.size());
  for (const int variable : options.wanted) wanted[variable] = true;
  std::optional<Reassociated> rewritten;
  if (options.reassociate) {
    std::vector<bool> pinned = wanted;
    for (const Observation& seen : job.query.evidence) pinned[seen.variable] = true;
    rewritten = ReassociateNoisyOrs(model, pinned, stop);
    if (!rewritten) return nullptr;
  }
  const FactorGraph& source = rewritten ? rewritten->graph : model;
  std::optional<Reservation> editing =
      Reservation::Make(job.resources.memory, 2.0 * static_cast<double>(source.Bytes()));
  if (!editing) return nullptr;
  FactorGraph conditioned = Condition(source, job.query.evidence);
  if (stop.Reached()) return nullptr;
  Editor editor(std::move(conditioned));
  for (int variable = 0; variable < wanted.size(); ++variable) {
    if (wanted[variable]) editor.Want(variable);
  }

  std::unique_ptr<Formulation> form(new Formulation(job.board));
  form->simplified_ = SimplifyForSum(std::move(editor), options.tolerances, stop);
  const Trail& trail = form->simplified_.trail;
  editing.reset();
  std::optional<Reservation> kept = Reservation::Make(
      job.resources.memory, static_cast<double>(form->graph().Bytes() + trail.Bytes()));
  if (!kept || stop.Reached()) return nullptr;
  form->reservation_ = std::move(*kept);
  form->wanted_in_model_ = options.wanted;
  form->wanted_ = WantedSurvivors(std::move(wanted), trail);
  if (rewritten) form->order_hint_ = CompleteOrder(rewritten->order, trail);
  return form;
}

PerState Formulation::Lift(PerState per_state, double margin) const {
  PerState all = simplified_.Lift(std::move(per_state));
  PerState wanted(all.size());
  for (const int variable : wanted_in_model_) {
    wanted[variable].swap(all[variable]);
    for (double& value : wanted[variable]) value += margin;
  }
  return wanted;
}

void Formulation::OfferEstimates(PerState marginals, double rank) const {
  if (this->marginals()) board_.OfferMarginalEstimates(Lift(std::move(marginals), 0), rank);
}

void Formulation::OfferBounds(PerState lower, PerState upper) const {
  if (!marginals()) return;
  const double margin = std::expm1(slack());
  board_.OfferMarginalBounds(Lift(std::move(lower), -margin), Lift(std::move(upper), margin));
}

void Formulation::OfferPart(const PartialSum& part, double log_rest) const {
  if (marginals() && part.log_total != kLogZero &&
      part.marginals.size() == graph().domains.size()) {
    // The board's upper bound has a tolerance that a share of it must not inherit.
    const double log_share = std::max(-LogAdd(0, log_rest - part.log_total),
                                      part.log_total - upper() - 4 * Board::Tolerance(upper()));
    const double share = std::exp(log_share);
    PerState least = part.marginals, most = part.marginals;
    for (size_t variable = 0; variable < least.size(); ++variable) {
      for (size_t state = 0; state < least[variable].size(); ++state) {
        least[variable][state] *= share;
        most[variable][state] = least[variable][state] - std::expm1(log_share);
      }
    }
    if (share > 0.99) OfferEstimates(part.marginals, kExactRank + share);
    OfferBounds(std::move(least), std::move(most));
  }
  OfferLower(part.log_total);
  OfferUpper(LogAdd(part.log_total, log_rest));
}

}  // namespace bracket
