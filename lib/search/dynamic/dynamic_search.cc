#include "lib/search/dynamic/dynamic_search.h"

#include <algorithm>
#include <numeric>

#include "lib/search/dynamic/ordered_states.h"

namespace bracket {

namespace {

// Costs gather only if they flow along a model's chains, and files tend to number variables along
// them, in one direction or the other. The bound at the root tells which.
std::vector<int> BetterRanks(const FactorGraph& graph, const Stop& stop) {
  std::vector<int> forward(graph.domains.size());
  std::iota(forward.begin(), forward.end(), 0);
  const std::vector<int> backward(forward.rbegin(), forward.rend());
  const auto root_bound = [&](const std::vector<int>& ranks) {
    SoftPropagator trial(graph, ranks);
    trial.Propagate(std::numeric_limits<double>::max(), stop);
    return trial.bound();
  };
  return root_bound(forward) > root_bound(backward) ? forward : backward;
}

}  // namespace

DynamicSearch::DynamicSearch(const FactorGraph& graph, Resources resources)
    : resources_(std::move(resources)),
      propagator_(graph, BetterRanks(graph, resources_.stop)),
      ordered_(FindOrderedStates(graph)),
      found_(graph.domains.size()) {}

bool DynamicSearch::Apply(const Decision& decision) {
  propagator_.Restrict(decision.variable, decision.states, /*inside=*/decision.takes);
  ++nodes_;
  return propagator_.Propagate(budget_, resources_.stop);
}

int DynamicSearch::ChooseVariable() const {
  if (last_conflict_ >= 0 && propagator_.States(last_conflict_).size() > 1) return last_conflict_;
  int best = -1;
  double best_score = -1;
  for (const int variable : propagator_.FreeVariables()) {
    const std::span<const int> states = propagator_.States(variable);
    const double score = propagator_.WeightedDegree(variable) / static_cast<double>(states.size());
    if (score <= best_score) continue;
    best = variable;
    best_score = score;
  }
  return best;
}

SoftPropagator::Range DynamicSearch::ChooseStates(int variable, const Assignment& guide) const {
  int state = propagator_.Support(variable);
  if (guide[variable] >= 0 &&
      propagator_.Cost(variable, guide[variable]) <= propagator_.Cost(variable, state)) {
    state = guide[variable];
  }
  const std::span<const int> live = propagator_.States(variable);
  if (!ordered_[variable] || live.size() <= kFewStates) return {state, state};
  const auto [first, last] = std::minmax_element(live.begin(), live.end());
  const int middle = (*first + *last) / 2;
  return state <= middle ? SoftPropagator::Range{*first, middle}
                         : SoftPropagator::Range{middle + 1, *last};
}

bool DynamicSearch::SuspendProbe() {
  constexpr size_t kBatch = 4096;
  while (decisions_.size() + 2 * path_.size() > reserved_decisions_) {
    std::optional<Reservation> more;
    // Half of what is left stays free for tables.
    if (reservations_.size() * kBatch * 64 < resources_.memory->available()) {
      more = Reservation::Make(resources_.memory, kBatch * (sizeof(Decision) + 2 * sizeof(Open)));
    }
    if (!more) return false;
    reservations_.push_back(std::move(*more));
    reserved_decisions_ += kBatch;
  }
  int64_t parent = probe_.decision;
  for (const Level& level : path_) {
    const Decision& taken = level.decision;
    if (taken.takes) {
      frontier_.push({std::max(level.bound, probe_.bound), std::ssize(decisions_)});
      decisions_.push_back({parent, taken.variable, taken.states, false});
    }
    decisions_.push_back({parent, taken.variable, taken.states, taken.takes});
    parent = std::ssize(decisions_) - 1;
  }
  path_.clear();
  return true;
}

bool DynamicSearch::StartProbe() {
  if (frontier_.empty() || frontier_.top().bound >= budget_) {
    probe_.bound = kInfinity;
    frontier_ = {};
    return false;
  }
  probe_ = frontier_.top();
  frontier_.pop();
  propagator_.Undo(*root_);
  std::vector<const Decision*> steps;
  for (int64_t at = probe_.decision; at >= 0; at = decisions_[at].parent)
    steps.push_back(&decisions_[at]);
  consistent_ = true;
  for (size_t i = steps.size(); consistent_ && i-- > 0; ++replayed_) consistent_ = Apply(*steps[i]);
  // Probes are kept long enough for replaying to be a small share of the nodes.
  if (replayed_ > nodes_ / 10) {
    backtracks_per_probe_ = std::min<int64_t>(2 * backtracks_per_probe_, 1 << 16);
  } else if (replayed_ < nodes_ / 20) {
    backtracks_per_probe_ = std::max<int64_t>(backtracks_per_probe_ / 2, 4);
  }
  backtracks_left_ = backtracks_per_probe_;
  return true;
}

bool DynamicSearch::Backtrack() {
  while (!path_.empty() && (!path_.back().decision.takes || path_.back().bound >= budget_)) {
    path_.pop_back();
  }
  if (path_.empty() || (--backtracks_left_ < 0 && SuspendProbe())) return StartProbe();
  Level& level = path_.back();
  propagator_.Undo(level.mark);
  level.decision.takes = false;
  consistent_ = Apply(level.decision);
  return true;
}

DynamicSearch::Progress DynamicSearch::Run(double floor, const Assignment& guide,
                                           const Stop& slice) {
  if (propagator_.log_ceiling() == kLogZero) return Progress::kFinished;
  budget_ = std::min(budget_, propagator_.log_ceiling() - floor);
  if (!root_) {
    consistent_ = propagator_.Propagate(budget_, resources_.stop);
    root_ = propagator_.Save();
    probe_.bound = propagator_.bound();
  }
  while (!slice.Reached()) {
    if (!consistent_) {
      if (!Backtrack()) return Progress::kFinished;
      continue;
    }
    const int variable = ChooseVariable();
    if (variable < 0) {
      consistent_ = false;
      if (propagator_.bound() >= budget_) continue;
      budget_ = propagator_.bound();
      for (int each = 0; each < found_.size(); ++each) found_[each] = propagator_.States(each)[0];
      return Progress::kFound;
    }
    path_.push_back({propagator_.Save(),
                     propagator_.bound(),
                     {-1, variable, ChooseStates(variable, guide), true}});
    consistent_ = Apply(path_.back().decision);
    if (!consistent_) {
      last_conflict_ = variable;
    } else if (variable == last_conflict_) {
      last_conflict_ = -1;
    }
  }
  return Progress::kPaused;
}

double DynamicSearch::LogUpper() const {
  // A node whose propagation was cut short has not failed, so then only the probe's bound holds.
  double bound = probe_.bound;
  if (!resources_.stop.Reached()) {
    const auto open = std::find_if(path_.begin(), path_.end(),
                                   [](const Level& level) { return level.decision.takes; });
    if (open != path_.end()) bound = std::max(bound, open->bound);
  }
  if (!frontier_.empty()) bound = std::min(bound, frontier_.top().bound);
  return propagator_.log_ceiling() - bound;
}

}  // namespace bracket
