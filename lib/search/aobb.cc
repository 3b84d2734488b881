#include "lib/search/aobb.h"

#include <algorithm>
#include <utility>

namespace bracket {
namespace {

constexpr int kNoState = -1;  // as Frame::child: the frame must choose a state next

}  // namespace

Aobb::Aobb(std::shared_ptr<const SearchSpace> space, const std::shared_ptr<MemoryBudget>& memory,
           double cache_bytes)
    : space_(std::move(space)),
      cursor_(*space_),
      cache_(memory, cache_bytes * 7 / 8),
      solutions_(*space_, memory, cache_bytes / 8),
      frames_(space_->nodes.size()),
      child_solutions_(space_->nodes.size()),
      top_(space_->root()) {
  size_t states = 0;
  size_t bounds = 0;
  for (const SearchSpace::Node& node : space_->nodes) {
    states += node.states;
    bounds += node.states * node.children.size();
    costs_.resize(std::max<size_t>(costs_.size(), 2 * node.states));
  }
  choices_.resize(states);
  bounds_.resize(bounds);
  states = bounds = 0;
  size_t children = 0;
  for (size_t variable = 0; variable < frames_.size(); ++variable) {
    const SearchSpace::Node& node = space_->nodes[variable];
    frames_[variable].choices = choices_.data() + std::exchange(states, states + node.states);
    frames_[variable].bounds =
        bounds_.data() + std::exchange(bounds, bounds + node.states * node.children.size());
    frames_[variable].children =
        child_solutions_.data() + std::exchange(children, children + node.children.size());
  }
}

void Aobb::SetLookahead(const std::shared_ptr<const Lookahead>& lookahead) {
  if (lookahead->options().full) cursor_.FollowEverywhere();
  for (int variable = 0; variable < frames_.size(); ++variable) SetLookahead(variable, lookahead);
}

void Aobb::SetLookahead(int variable, const std::shared_ptr<const Lookahead>& lookahead) {
  if (std::find(lookaheads_.begin(), lookaheads_.end(), lookahead) == lookaheads_.end()) {
    lookaheads_.push_back(lookahead);
    lookahead->Fit(scratch_);
  }
  frames_[variable].lookahead = lookahead.get();
}

std::vector<Aobb::PathStep> Aobb::Path() const {
  std::vector<PathStep> path;
  for (int variable = current_; variable >= 0; variable = space_->nodes[variable].parent) {
    const Frame& frame = frames_[variable];
    if (frame.child != kNoState)
      path.push_back({variable, cursor_.states()[variable], frame.budget});
  }
  std::reverse(path.begin(), path.end());
  return path;
}

void Aobb::Start(double floor) {
  for (; current_ >= 0; current_ = space_->nodes[current_].parent) cursor_.Set(current_, 0);
  if (space_->log_bound == kLogZero) {
    result_ = {kInfinity, 0};
    return;
  }
  Enter(space_->root(), space_->log_bound - floor - space_->tolerance);
}

double& Aobb::ChildBound(int variable, int child) const {
  return frames_[variable]
      .bounds[child * space_->nodes[variable].states + cursor_.states()[variable]];
}

void Aobb::RaiseFloor(double floor) {
  if (current_ < 0) return;
  double budget = space_->log_bound - floor - space_->tolerance;
  for (int variable = space_->root();;) {
    Frame& frame = frames_[variable];
    frame.budget = std::min(frame.budget, budget);
    if (variable == current_) return;
    budget = frame.budget - (frame.total - ChildBound(variable, frame.child));
    variable = space_->nodes[variable].children[frame.child];
  }
}

inline void Aobb::Enter(int variable, double budget) {
  const SearchSpace::Node& node = space_->nodes[variable];
  Frame& frame = frames_[variable];
  const int states = node.states;
  double* const costs = costs_.data();
  cursor_.Costs(node, costs);
  ++frame.visits;
  const Lookahead* const lookahead = frame.lookahead;
  double* bounds = frame.bounds;
  for (const int child : node.children) {
    if (lookahead != nullptr && !lookahead->Subtree(child).empty() &&
        *std::min_element(costs, costs + states) < budget) {
      lookahead->Bound(child, states, cursor_, scratch_, bounds);
      lookahead_work_ += lookahead->Work(child);
      for (int state = 0; state < states; ++state) costs[state] += bounds[state];
    } else {
      bounds[0] = bounds[states - 1] = 0;
      for (int state = 1; state < states - 1; ++state) bounds[state] = 0;
    }
    bounds += states;
  }
  if (cursor_.everywhere()) {
    for (const int child : space_->all_children[variable]) {
      if (space_->nodes[child].searched()) continue;
      lookahead->Bound(child, states, cursor_, scratch_, costs + states);
      lookahead_work_ += lookahead->Work(child);
      for (int state = 0; state < states; ++state) costs[state] += costs[states + state];
    }
  }

  double failed = kInfinity;
  int count = 0;
  for (int state = 0; state < states; ++state) {
    if (costs[state] < budget) {
      frame.choices[count++] = {costs[state], state};
    } else {
      failed = std::min(failed, costs[state]);
    }
  }
  const auto cheaper = [](const Choice& a, const Choice& b) { return a.cost < b.cost; };
  if (count > 2) {
    std::sort(frame.choices, frame.choices + count, cheaper);
  } else if (count == 2 && cheaper(frame.choices[1], frame.choices[0])) {
    std::swap(frame.choices[0], frame.choices[1]);
  }
  frame.budget = budget;
  frame.best = kInfinity;
  frame.failed = failed;
  frame.solution = 0;
  frame.next = 0;
  frame.count = count;
  frame.child = kNoState;
  frame.nodes_before = nodes_;
  current_ = variable;
}

inline bool Aobb::Choose(int variable) {
  const SearchSpace::Node& node = space_->nodes[variable];
  Frame& frame = frames_[variable];
  while (frame.next < frame.count) {
    const Choice choice = frame.choices[frame.next++];
    if (choice.cost >= frame.budget) {
      frame.failed = std::min(frame.failed, choice.cost);
      frame.next = frame.count;
      return false;
    }
    ++nodes_;
    cursor_.Set(variable, choice.state);
    frame.total = choice.cost;
    // All children are looked up first, because each one's bound narrows the others' budgets.
    for (size_t i = 0; i < node.children.size() && frame.total < frame.budget; ++i) {
      const SearchSpace::Node& child = space_->nodes[node.children[i]];
      frame.children[i] = 0;
      if (child.key_slot < 0) continue;
      cursor_.Prefetch(child);
      const auto known = cache_.Find(cursor_.offset(child.key_slot));
      double& bound = frame.bounds[i * node.states + choice.state];
      if (!known || (known->solution == 0 && known->cost <= bound)) continue;
      frame.total += known->cost - std::exchange(bound, known->cost);
      frame.children[i] = known->solution;
    }
    for (const int top : node.sums) {
      if (frame.total < frame.budget)
        frame.total += sum_cost_(top, cursor_.states(), lookahead_work_);
    }
    if (frame.total < frame.budget) {
      frame.child = 0;
      return true;
    }
    frame.failed = std::min(frame.failed, frame.total);
  }
  return false;
}

inline ContextCache::Result Aobb::Leave(int variable) {
  constexpr int64_t kLeastNodesCached = 2;
  const Frame& frame = frames_[variable];
  const SearchSpace::Node& node = space_->nodes[variable];
  cursor_.Set(variable, 0);
  // A subproblem that was cut short gives a bound, never a value.
  const bool exact = frame.solution != 0 && frame.best - space_->tolerance <= frame.failed;
  const ContextCache::Result result = {exact ? frame.best : frame.failed,
                                       exact ? frame.solution : 0};
  const int64_t nodes = nodes_ - frame.nodes_before;
  if (node.key_slot >= 0 && nodes >= kLeastNodesCached) {
    cache_.Store(cursor_.offset(node.key_slot), result, nodes);
  }
  current_ = node.parent;
  return result;
}

SearchProgress Aobb::Run(const Stop& stop, double most_work) {
  constexpr double kWorkPerPoll = 5e4;
  double next_poll = std::min(most_work, work() + kWorkPerPoll);
  while (current_ >= 0) {
    const int variable = current_;
    const SearchSpace::Node& node = space_->nodes[variable];
    Frame& frame = frames_[variable];
    if (frame.child == kNoState && !Choose(variable)) {
      const ContextCache::Result result = Leave(variable);
      if (variable == top_) {
        current_ = -1;
        result_ = result;
        break;
      }
      Frame& parent = frames_[current_];
      double& bound = ChildBound(current_, parent.child);
      parent.total += result.cost - std::exchange(bound, result.cost);
      parent.children[parent.child] = result.solution;
      if (result.solution == 0 || parent.total >= parent.budget) {
        parent.failed = std::min(parent.failed, std::max(parent.total, parent.budget));
        parent.child = kNoState;
      }
      continue;
    }

    const int children = static_cast<int>(node.children.size());
    while (frame.child < children && frame.children[frame.child] != 0) ++frame.child;
    if (frame.child < children) {
      Enter(node.children[frame.child],
            frame.budget - (frame.total - ChildBound(variable, frame.child)));
      if (work() >= next_poll) {
        if (work() >= most_work || stop.Reached()) return SearchProgress::kPaused;
        next_poll = std::min(most_work, work() + kWorkPerPoll);
      }
      continue;
    }
    if (!solutions_.HasRoom() && !MakeRoomForSolutions()) return SearchProgress::kOutOfMemory;
    frame.solution =
        solutions_.Add(cursor_.states()[variable], {frame.children, node.children.size()});
    frame.best = frame.total;
    frame.budget = std::min(frame.budget, frame.best - space_->tolerance);
    frame.child = kNoState;
  }
  return SearchProgress::kFinished;
}

std::optional<double> Aobb::SolveBelow(int variable, Assignment& states, double budget,
                                       const Stop& stop) {
  const std::vector<SearchSpace::Node>& nodes = space_->nodes;
  const int parent = nodes[variable].parent;
  for (int above = parent; above >= 0; above = nodes[above].parent) {
    if (above != space_->root()) cursor_.Set(above, states[above]);
    frames_[above].solution = 0;
    std::fill_n(frames_[above].children, nodes[above].children.size(), 0);
  }
  std::optional<ContextCache::Result> result;
  if (const int slot = nodes[variable].key_slot; slot >= 0)
    result = cache_.Find(cursor_.offset(slot));
  if (!result || (result->solution == 0 && result->cost < budget)) {
    top_ = variable;
    Enter(variable, budget);
    result = Run(stop) == SearchProgress::kFinished ? std::optional(result_) : std::nullopt;
  }
  if (current_ < 0) current_ = parent;
  for (; current_ >= 0; current_ = nodes[current_].parent) cursor_.Set(current_, 0);
  if (!result) return std::nullopt;
  if (result->solution == 0 || result->cost >= budget) return std::max(result->cost, budget);
  solutions_.Write(variable, result->solution, states);
  return result->cost;
}

bool Aobb::MakeRoomForSolutions() {
  if (solutions_.Grow()) return true;
  std::vector<std::pair<int, uint32_t*>> live;
  for (int variable = current_; variable >= 0; variable = space_->nodes[variable].parent) {
    Frame& frame = frames_[variable];
    const std::vector<int>& children = space_->nodes[variable].children;
    if (frame.solution != 0) live.emplace_back(variable, &frame.solution);
    for (size_t i = 0; i < children.size(); ++i) {
      if (frame.children[i] != 0) live.emplace_back(children[i], &frame.children[i]);
    }
  }
  cache_.ForgetSolutions();
  solutions_.KeepOnly(live);
  return solutions_.HasRoom();
}

double Aobb::LogUpper() const {
  double cost = current_ < 0 ? result_.cost : 0;
  for (int variable = current_; variable >= 0; variable = space_->nodes[variable].parent) {
    const Frame& frame = frames_[variable];
    double least = std::min(frame.best, frame.failed);
    if (frame.next < frame.count) least = std::min(least, frame.choices[frame.next].cost);
    if (variable != current_) {
      least =
          std::min(least, frame.total + std::max(0.0, cost - ChildBound(variable, frame.child)));
    } else if (frame.child != kNoState) {
      least = std::min(least, frame.total);
    }
    cost = least;
  }
  return space_->log_bound - cost;
}

std::vector<Assignment> Aobb::Assignments() const {
  std::vector<Assignment> found;
  Assignment path(space_->root(), -1);
  const auto complete = [&](int variable, uint32_t solution) {
    Assignment assignment = path;
    solutions_.Write(variable, solution, assignment);
    found.push_back(space_->tree->Decode(std::move(assignment)));
  };
  if (current_ < 0) {
    if (result_.solution != 0) complete(space_->root(), result_.solution);
    return found;
  }
  // The highest solution on the path needs the least guessing, and the lowest is the most recent.
  int lowest = current_;
  while (lowest >= 0 && frames_[lowest].solution == 0) lowest = space_->nodes[lowest].parent;
  for (int variable = space_->root(); lowest >= 0;) {
    const Frame& frame = frames_[variable];
    if (frame.solution != 0 && (found.empty() || variable == lowest))
      complete(variable, frame.solution);
    if (variable == lowest) break;
    const std::vector<int>& children = space_->nodes[variable].children;
    if (variable != space_->root()) path[variable] = cursor_.states()[variable];
    for (size_t i = 0; i < children.size(); ++i) {
      if (frame.children[i] != 0) solutions_.Write(children[i], frame.children[i], path);
    }
    variable = children[frame.child];
  }
  return found;
}

}  // namespace bracket
