#include "lib/search/sum_walk_bounds.h"

#include <algorithm>
#include <cmath>

#include "lib/kernel/slice.h"

namespace bracket {
namespace {

// Only upper bounds on odds are computed, and these are raised to at least this rather than left to
// underflow. That also makes them hold for zeros, as the limit of ever smaller entries.
constexpr double kTiny = 1e-100;
constexpr double kRounding = 1e-13;

// The largest sum(w * top) / sum(w * bottom) over weights within their bounds, by Dinkelbach's
// iteration. Entries are laid out as in `split`, and weights likewise without its middle axis.
double LargestRatio(const double* top, const double* bottom, AxisSplit split, const double* least,
                    const double* most) {
  constexpr int kMostIterations = 64;
  double ratio = 0;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    double above = 0, below = 0;
    for (int64_t outer = 0, row = 0; outer < split.outer; ++outer) {
      for (int64_t i = 0, at = outer * split.size * split.inner; i < split.inner;
           ++i, ++at, ++row) {
        const double weight = top[at] + kTiny > ratio * bottom[at] ? most[row] : least[row];
        above += weight * (top[at] + kTiny);
        below += weight * bottom[at];
      }
    }
    if (above <= ratio * below) return ratio;
    if (!(above * kTiny < below)) break;
    ratio = above / below * (1 + kRounding);
  }
  return kInfinity;
}

}  // namespace

double WalkBounds::Interval::Width() const {
  double width = 0;
  for (size_t state = 0; state < lower.size(); ++state)
    width = std::max(width, upper[state] - lower[state]);
  return width;
}

WalkBounds::WalkBounds(const FactorGraph& graph)
    : graph_(graph), factors_of_(FactorsByVariable(graph)) {
  plain_.reserve(graph.Entries());
  for (const Factor& factor : graph.factors) {
    const auto [least, most] =
        std::minmax_element(factor.log_values.begin(), factor.log_values.end());
    const bool zero = *most == kLogZero;
    starts_.push_back(plain_.size());
    strengths_.push_back(zero ? 0 : std::min(0.7, std::tanh((*most - *least) / 2)));
    for (const double value : factor.log_values)
      plain_.push_back(zero ? 0 : std::exp(value - *most));
  }
}

WalkBounds::Walker::Walker(const WalkBounds& owner, const Stop& stop)
    : owner_(owner), stop_(stop), exits_(owner.graph_.domains.size(), kFree) {}

WalkBounds::Interval WalkBounds::Walker::Bound(int variable, double steps) {
  constexpr int kMostStates = 512;  // the odds are a square table
  constexpr double kLeastInfluence = 1e-14;
  const int states = owner_.graph_.domains[variable];
  Interval best{std::vector<double>(states, 0), std::vector<double>(states, 1)};
  if (states > kMostStates) return best;
  next_poll_ = steps_left_ = 2 * steps;
  cut_off_ = true;
  for (least_influence_ = 1; cut_off_ && steps_left_ > 1.5 * steps &&
                             least_influence_ > kLeastInfluence && best.Width() > 1e-10;
       least_influence_ /= 4) {
    cut_off_ = false;
    stack_.clear();
    PushMarginal(variable, 1);
    for (int state = 0; state < states; ++state) {
      best.lower[state] = std::max(best.lower[state], stack_[state]);
      best.upper[state] = std::min(best.upper[state], stack_[states + state]);
    }
  }
  return best;
}

void WalkBounds::Walker::PushMarginal(int variable, double influence) {
  const size_t states = owner_.graph_.domains[variable];
  const size_t result = stack_.size();
  const size_t odds = result + 2 * states;
  stack_.resize(odds + states * states, 1);
  for (const int factor : owner_.factors_of_[variable]) {
    const Scope& scope = owner_.graph_.factors[factor].scope;
    exits_[variable] = kFree;
    if (std::any_of(scope.begin(), scope.end(),
                    [&](int other) { return exits_[other] == factor; })) {
      continue;
    }
    exits_[variable] = factor;
    MultiplyOdds(factor, variable, influence * owner_.strengths_[factor], odds);
  }
  exits_[variable] = kFree;
  for (size_t a = 0; a < states; ++a) {
    double most_against = 0, least_against = 0;
    for (size_t b = 0; b < states; ++b) {
      most_against += stack_[odds + b * states + a];
      least_against += 1 / stack_[odds + a * states + b];
    }
    stack_[result + a] = 1 / most_against;
    stack_[result + states + a] = 1 / least_against;
  }
  stack_.resize(odds);
}

void WalkBounds::Walker::PushNeighbour(int factor, int neighbour, double influence) {
  constexpr int kMostStates = 128;
  const int states = owner_.graph_.domains[neighbour];
  const int exit = exits_[neighbour];
  if (exit == kFree && influence >= least_influence_ && steps_left_ > 0 && states <= kMostStates) {
    PushMarginal(neighbour, influence);
  } else if (exit >= 0 && states == 2) {
    // The product over a variable's factors switches them from state 0 to state 1 one at a time.
    const double on = factor < exit ? 1 : 0;
    stack_.insert(stack_.end(), {1 - on, on, 1 - on, on});
  } else {
    cut_off_ |= exit == kFree;
    stack_.insert(stack_.end(), states, 0);
    stack_.insert(stack_.end(), states, 1);
  }
}

void WalkBounds::Walker::MultiplyOdds(int index, int variable, double influence, size_t odds) {
  constexpr double kMostSteps = 1e7;  // between two polls of the stop
  const std::vector<int>& domains = owner_.graph_.domains;
  const Factor& factor = owner_.graph_.factors[index];
  const AxisSplit split = SplitAt(factor.scope, domains, variable);
  const double steps = 30 + 5.0 * static_cast<double>(factor.log_values.size()) * split.size;
  if ((steps_left_ -= steps) < next_poll_) {
    next_poll_ = steps_left_ - 1e5;
    if (stop_.Reached()) next_poll_ = steps_left_ = -kInfinity;
  }
  if (steps > kMostSteps || steps_left_ == -kInfinity) {
    for (size_t i = 0; i < split.size * split.size; ++i)
      stack_[odds + i] = i % (split.size + 1) == 0 ? 1 : kInfinity;
    return;
  }

  // Bounds on the others' joint distribution, by the chain rule: each is bounded whatever the
  // states of those before it.
  const size_t rows = split.outer * split.inner;
  const size_t least = stack_.size(), most = least + rows;
  stack_.resize(most + rows, 1);
  size_t filled = 1;
  uint64_t marked = 0;
  for (size_t position = 0; position < factor.scope.size(); ++position) {
    const int neighbour = factor.scope[position];
    if (neighbour == variable) continue;
    PushNeighbour(index, neighbour, influence);
    const size_t states = domains[neighbour];
    const double* bounds = &stack_[most + rows];
    for (size_t row = filled; row-- > 0;) {
      for (size_t state = states; state-- > 0;) {
        stack_[least + row * states + state] = stack_[least + row] * bounds[state];
        const double high = bounds[states + state];
        stack_[most + row * states + state] =
            high == 0 || stack_[most + row] == 0 ? 0 : std::max(kTiny, stack_[most + row] * high);
      }
    }
    filled *= states;
    stack_.resize(most + rows);
    if (exits_[neighbour] != kFree) continue;
    exits_[neighbour] = kAnyState;
    marked |= uint64_t{1} << position;
  }
  for (size_t position = 0; marked != 0; ++position, marked >>= 1) {
    if ((marked & 1) != 0) exits_[factor.scope[position]] = kFree;
  }

  const double* table = &owner_.plain_[owner_.starts_[index]];
  for (int a = 0; a < split.size; ++a) {
    for (int b = 0; b < split.size; ++b) {
      if (a == b) continue;
      double& bound = stack_[odds + a * split.size + b];
      bound = std::max(kTiny, bound * LargestRatio(table + a * split.inner, table + b * split.inner,
                                                   split, &stack_[least], &stack_[most]));
    }
  }
  stack_.resize(least);
}

}  // namespace bracket
