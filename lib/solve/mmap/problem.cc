#include "lib/solve/mmap/problem.h"

#include <algorithm>
#include <cmath>

#include "lib/buckets/cost_shifter.h"
#include "lib/buckets/sum_out.h"
#include "lib/order/pseudo_tree.h"
#include "lib/simplify/for_sum.h"
#include "lib/solve/reserve_up_to.h"

namespace bracket {

MixedProblem::MixedProblem(const Job& job)
    : job_(job),
      graph_(Condition(job.model.graph(), job.query.evidence)),
      maximised_(graph_.domains.size()) {
  for (const int variable : job.query.variables) maximised_[variable] = true;
  log_model_term_count_ = LogTermCount();
}

int MixedProblem::summed_count() const {
  return static_cast<int>(std::count(maximised_.begin(), maximised_.end(), false));
}

double MixedProblem::LogTermCount() const {
  double count = 0;
  for (int variable = 0; variable < graph_.variable_count(); ++variable) {
    if (!maximised_[variable]) count += std::log(graph_.domains[variable]);
  }
  return count;
}

void MixedProblem::Simplify() {
  Editor editor(std::move(graph_));
  for (int variable = 0; variable < maximised_.size(); ++variable) {
    if (maximised_[variable]) editor.Want(variable);
  }
  SimplifiedSum small = SimplifyForSum(std::move(editor), {}, job_.resources.stop);
  const std::vector<int> survivors = WantedSurvivors(maximised_, small.trail);
  graph_ = std::move(small.graph);
  maximised_.assign(graph_.domains.size(), false);
  for (const int variable : survivors) maximised_[variable] = true;
  slack_ += small.slack;
  trails_.push_back(std::move(small.trail));
  reservation_ = {};
  reservation_ = ReserveUpTo(job_.resources.memory, 3 * graph_.Bytes());
}

bool MixedProblem::SumOutNarrow(const Order& order, double most_entries, bool all_or_none) {
  const PseudoTree tree = BuildPseudoTree(graph_, order.variables, most_entries);
  const std::span<const int> summed = std::span(order.variables).first(summed_count());
  const auto summed_parent = [&](int variable) {
    return tree.parent[variable] >= 0 && !maximised_[tree.parent[variable]];
  };
  // One wide table spoils its whole set: upwards to the set's top, and then down again.
  std::vector<bool> wide(maximised_.size());
  for (const int variable : summed) {
    if (!tree.context[variable]) wide[variable] = true;
    if (wide[variable] && summed_parent(variable)) wide[tree.parent[variable]] = true;
  }
  for (size_t i = summed.size(); i-- > 0;) {
    if (summed_parent(summed[i])) wide[summed[i]] = wide[tree.parent[summed[i]]];
  }
  std::vector<int> narrow;
  std::copy_if(summed.begin(), summed.end(), std::back_inserter(narrow),
               [&](int variable) { return !wide[variable]; });
  if (narrow.empty() || (all_or_none && narrow.size() < summed.size())) return false;
  std::optional<FactorGraph> rest = SumOut(graph_, narrow, job_.resources);
  if (!rest) return false;
  graph_ = std::move(*rest);
  Simplify();
  return true;
}

bool MixedProblem::DropNegligibleStates(const Stop& slice) {
  constexpr double kMargin = 30;
  constexpr int kMostSweeps = 30;
  // Even all the terms of one conditional sum, if each is under this, add next to nothing.
  const double floor = job_.board.lower() - kMargin - LogTermCount();
  if (floor == kLogZero) return false;
  const auto shifter = CostShifter::OnFactors(graph_, job_.resources);
  if (!shifter.ok()) return false;
  (*shifter)->Converge(kMostSweeps, 1e-3, slice, floor);
  if ((*shifter)->PossibleShare() > 0.8 || job_.resources.stop.Reached()) return false;
  graph_ = (*shifter)->Result();
  slack_ += std::exp(-kMargin);
  Simplify();
  return true;
}

Assignment MixedProblem::Project(Assignment assignment) const {
  for (const Trail& trail : trails_) assignment = trail.Project(assignment);
  for (int& state : assignment) state = std::max(state, 0);
  return assignment;
}

void MixedProblem::Offer(Assignment assignment, double log_lower) const {
  if (!(log_lower > job_.board.lower())) return;
  for (size_t i = trails_.size(); i-- > 0;) assignment = trails_[i].Lift(assignment);
  OfferOriginal(assignment, log_lower);
}

void MixedProblem::OfferOriginal(const Assignment& assignment, double log_lower) const {
  Assignment choice;
  choice.reserve(job_.query.variables.size());
  for (const int variable : job_.query.variables) choice.push_back(assignment[variable]);
  job_.board.OfferChoice(choice, log_lower);
}

void MixedProblem::OfferUpper(double log_upper) const {
  job_.board.OfferUpper(std::max(log_upper, job_.board.lower()) + slack_);
}

double MixedProblem::Target() const {
  return job_.board.lower() + Board::Tolerance(job_.board.lower()) / 4;
}

}  // namespace bracket
