#include "lib/search/ranked_search.h"

#include <algorithm>

#include "lib/kernel/slice.h"

namespace bracket {
namespace {

// As Cursor::Costs, for any variable, searched or not.
void FindCosts(const SearchSpace& space, int variable, const Assignment& states,
               std::vector<double>& costs) {
  const std::vector<int>& domains = space.tree->graph().domains;
  const SearchSpace::Node& node = space.nodes[variable];
  costs.assign(node.states, 0);
  for (const SearchSpace::Table& table : node.held) {
    AddSlice({space.scopes[table.slot], table.values}, domains, states, variable, costs);
  }
  double sent = node.sent.empty() ? *std::max_element(costs.begin(), costs.end()) : 0;
  for (const SearchSpace::Table& table : node.sent)
    sent += table.values[TableIndex(space.scopes[table.slot], domains, states)];
  for (double& cost : costs) cost = sent - cost;
}

}  // namespace

RankedSearch::RankedSearch(std::shared_ptr<const SearchSpace> space, Assignment best, int count,
                           std::shared_ptr<MemoryBudget> memory)
    : space_(std::move(space)),
      memory_(std::move(memory)),
      count_(count),
      search_(space_, memory_, static_cast<double>(memory_->available()) / 2) {
  const double cost = space_->log_bound - space_->tree->graph().LogWeight(best);
  assignments_.push_back(std::move(best));
  branches_.push({cost, cost, 0, space_->root(), 0, true});
  NoteExact(cost);
}

double RankedSearch::Limit() const {
  return std::min(space_->log_bound - floor_,
                  least_costs_.size() < count_ ? kInfinity : least_costs_.top());
}

void RankedSearch::NoteExact(double cost) {
  least_costs_.push(cost);
  if (least_costs_.size() > count_) least_costs_.pop();
}

double RankedSearch::LogUnlisted() const {
  return space_->log_bound -
         std::min(least_dropped_, branches_.empty() ? kInfinity : branches_.top().cost);
}

bool RankedSearch::ReserveRoom() {
  const double bytes =
      static_cast<double>(2 * sizeof(Branch) * branches_.size() +
                          sizeof(int) * space_->nodes.size() * assignments_.size());
  if (bytes <= static_cast<double>(reservation_.bytes())) return true;
  reservation_ = {};
  std::optional<Reservation> more = Reservation::Make(memory_, 1.25 * bytes);
  if (more) reservation_ = std::move(*more);
  return more.has_value();
}

bool RankedSearch::Resolve(Branch& branch, const Stop& stop) {
  const SearchSpace::Node& node = space_->nodes[branch.variable];
  Assignment states = assignments_[branch.source];
  states[branch.variable] = branch.state;
  // Descendants are numbered below their ancestors.
  for (int variable = branch.variable; variable-- > 0;) {
    const int parent = space_->nodes[variable].parent;
    if (parent == branch.variable || (parent < branch.variable && states[parent] < 0))
      states[variable] = -1;
  }
  double cost = branch.base;
  if (!node.children.empty()) {
    const double threshold = std::min(threshold_, Limit());
    for (const int child : node.children) {
      const double budget = threshold - cost;
      const std::optional<double> least = search_.SolveBelow(child, states, budget, stop);
      if (!least) return false;
      cost += *least;
      if (*least < budget) continue;
      branch.cost = std::max(cost, threshold);
      return true;
    }
    NoteExact(std::max(cost, branch.cost));
  }
  branch.cost = std::max(cost, branch.cost);
  branch.source = static_cast<int>(assignments_.size());
  branch.found = true;
  assignments_.push_back(space_->tree->Decode(std::move(states)));
  return true;
}

void RankedSearch::Split(const Branch& branch) {
  const Assignment& states = assignments_[branch.source];
  const std::vector<SearchSpace::Node>& nodes = space_->nodes;
  std::vector<double> costs;
  std::vector<double> subtree_costs(nodes.size());
  for (int variable = 0; variable < branch.variable; ++variable) {
    const SearchSpace::Node& node = nodes[variable];
    FindCosts(*space_, variable, states, costs);
    subtree_costs[variable] += costs[states[variable]];
    subtree_costs[node.parent] += subtree_costs[variable];
    for (int state = 0; state < node.states; ++state) {
      if (state == states[variable]) continue;
      const double base = branch.cost - subtree_costs[variable] + costs[state];
      const double cost = std::max(base, branch.cost);
      if (cost >= Limit()) {
        least_dropped_ = std::min(least_dropped_, cost);
        continue;
      }
      if (node.children.empty()) NoteExact(cost);
      branches_.push({cost, base, branch.source, variable, state, false});
    }
  }
}

SearchProgress RankedSearch::Run(const Stop& stop, double floor, const Listener& listener) {
  floor_ = floor;
  while (!branches_.empty()) {
    Branch branch = branches_.top();
    if (branch.cost >= space_->log_bound - floor_) break;
    if (stop.Reached()) return SearchProgress::kPaused;
    if (!ReserveRoom()) return SearchProgress::kOutOfMemory;
    if (branch.found) {
      branches_.pop();
      Split(branch);
      continue;
    }
    if (!space_->nodes[branch.variable].children.empty()) {
      if (branch.cost >= Limit()) {
        least_dropped_ = std::min(least_dropped_, branch.cost);
        branches_.pop();
        continue;
      }
      if (branch.cost >= threshold_) {
        if (work_at_threshold_ >= 0) deepening_.Finished(search_.work() - work_at_threshold_);
        work_at_threshold_ = search_.work();
        threshold_ = -deepening_.NextFloor(-branch.cost, -Limit());
        // A step that rounding swallows would never end.
        if (!(threshold_ > branch.cost)) threshold_ = Limit();
      }
    }
    if (!Resolve(branch, stop))
      return stop.Reached() ? SearchProgress::kPaused : SearchProgress::kOutOfMemory;
    branches_.pop();
    if (branch.cost < kInfinity) branches_.push(branch);
    if (branch.found) floor_ = listener(assignments_.back());
  }
  return SearchProgress::kFinished;
}

}  // namespace bracket
