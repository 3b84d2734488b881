#include "lib/buckets/wmb_tuner.h"

#include <algorithm>
#include <cmath>

namespace bracket {
namespace {

constexpr double kLeastWeight = 1e-3;
constexpr double kMostWeight = 1e3;
constexpr double kLeastStep = 1e-3;
constexpr double kLeastRelativeGain = 1e-7;
// In nats for each pass. It also keeps shifts small enough to cancel without rounding error.
constexpr double kLongestUpperShift = 50;
constexpr double kLongestLowerShift = 2;

// For the saved shifts, and the beliefs of the largest bucket.
double ParameterEntries(const FactorGraph& graph, const MiniBucketPlan& plan) {
  double largest = 0;
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    largest = std::max(
        largest, plan.BucketSize(variable) * TableSize(plan.matched[variable], graph.domains));
  }
  return plan.shift_entries + largest;
}

// The shares of zeros in a mini-bucket's inputs, added up.
double ZerosOf(const MiniBucketTree& tree, int node) {
  std::vector<TableView> inputs;
  tree.AppendInputs(node, false, inputs);
  double zeros = 0;
  for (const TableView& input : inputs) {
    const double size = TableSize(input.scope, tree.graph().domains);
    const double* end = input.values + static_cast<int64_t>(size);
    zeros += static_cast<double>(std::count(input.values, end, kLogZero)) / size;
  }
  return zeros;
}

}  // namespace

double WmbTuner::Bytes(const FactorGraph& graph, const MiniBucketPlan& plan, Side side) {
  return plan.Bytes() + TreeBeliefs::Bytes(graph, plan, side == Side::kLower) +
         ParameterEntries(graph, plan) * sizeof(double);
}

absl::StatusOr<std::unique_ptr<WmbTuner>> WmbTuner::Create(std::shared_ptr<const FactorGraph> graph,
                                                           MiniBucketPlan plan, Side side,
                                                           const Resources& resources) {
  const absl::Status refusal =
      OutOfMemory("the weighted mini-buckets", Bytes(*graph, plan, side), *resources.memory);
  std::optional<Slab> saved = Slab::Make(resources.memory, ParameterEntries(*graph, plan));
  if (!saved) return refusal;
  auto tree =
      MiniBucketTree::Allocate(std::move(graph), std::move(plan), Relaxation::kHolder, resources);
  if (!tree.ok()) return refusal;
  auto beliefs = TreeBeliefs::Create(**tree, side == Side::kLower, resources);
  if (!beliefs.ok()) return refusal;
  return std::unique_ptr<WmbTuner>(
      new WmbTuner(std::move(*tree), std::move(*beliefs), std::move(*saved), side));
}

WmbTuner::WmbTuner(std::shared_ptr<MiniBucketTree> tree, TreeBeliefs beliefs, Slab saved, Side side)
    : tree_(std::move(tree)),
      beliefs_(std::move(beliefs)),
      side_(side),
      slab_(std::move(saved)),
      saved_weights_(tree_->plan().nodes.size()),
      log_beliefs_(slab_.data() + static_cast<int64_t>(tree_->plan().shift_entries)),
      bound_(side == Side::kUpper ? kInfinity : kLogZero) {}

bool WmbTuner::Improve(const Resources& resources) {
  if (converged_) return true;
  if ((passes_ > 0 && !beliefs_.Update(resources)) || !Forward(resources)) return false;
  if (!undoing_) {
    const double bound = tree_->LogBound();
    const double gain = side_ == Side::kUpper ? bound_ - bound : bound - bound_;
    if (passes_ == 0 || gain >= 0) {
      bound_ = bound;
      converged_ = tree_->plan().exact || bound == kLogZero ||
                   gain <= kLeastRelativeGain * std::max(1.0, std::abs(bound));
      step_ = std::min(1.0, step_ * 1.2);
      CopyParameters(true);
      beliefs_.Invalidate();
    } else {
      // The backward messages are still those of the saved parameters.
      step_ /= 3;
      CopyParameters(false);
      undoing_ = true;
      if (!Forward(resources)) return false;
    }
  }
  undoing_ = false;
  converged_ = converged_ || step_ < kLeastStep;
  ++passes_;
  return true;
}

bool WmbTuner::Forward(const Resources& resources) {
  const MiniBucketPlan& plan = tree_->plan();
  for (; next_node_ < plan.nodes.size(); ++next_node_) {
    if (resources.stop.Reached()) return false;
    const int variable = plan.nodes[next_node_].variable();
    if (!undoing_ && variable != adjusted_variable_ && plan.BucketSize(variable) > 1) {
      if (!Adjust(variable, resources)) return false;
      adjusted_variable_ = variable;
    }
    if (!tree_->Send(next_node_, resources)) return false;
  }
  next_node_ = 0;
  adjusted_variable_ = -1;
  return true;
}

bool WmbTuner::Adjust(int variable, const Resources& resources) {
  if (passes_ == 0 && side_ == Side::kUpper) return tree_->Match(variable, resources);
  if (passes_ == 0) StartReverseWeights(variable);
  const MiniBucketPlan& plan = tree_->plan();
  const size_t size = tree_->Shift(plan.first[variable]).size();
  std::vector<double> entropies;
  double* next = log_beliefs_;
  for (int node = plan.first[variable]; node < plan.first[variable + 1]; ++node, next += size) {
    if (!beliefs_.LogBelief(node, plan.matched[variable], next, resources)) return false;
    const double log_total = LogSumExp({next, size});
    if (log_total == kLogZero) return true;
    for (double& value : std::span(next, size)) value -= log_total;
    if (passes_ == 0) continue;
    const std::optional<double> entropy = beliefs_.Entropy(node, log_total, resources);
    if (!entropy) return false;
    entropies.push_back(*entropy);
  }
  ShiftCosts(variable);
  if (passes_ > 0) ShiftWeights(variable, entropies);
  return true;
}

// Under a negative weight one zero wipes out a whole sum, so the zeros get the positive weight.
void WmbTuner::StartReverseWeights(int variable) {
  const MiniBucketPlan& plan = tree_->plan();
  int positive = plan.first[variable];
  double most_zeros = 0;
  for (int node = plan.first[variable]; node < plan.first[variable + 1]; ++node) {
    tree_->reduction(node).weight = -1.0 / (plan.BucketSize(variable) - 1);
    if (const double zeros = ZerosOf(*tree_, node); zeros > most_zeros) {
      most_zeros = zeros;
      positive = node;
    }
  }
  tree_->reduction(positive).weight = 2;
}

// Moves each belief towards the bucket's weighted geometric mean.
void WmbTuner::ShiftCosts(int variable) {
  constexpr double kLeastLowerBelief = -20;
  const bool upper = side_ == Side::kUpper;
  const int first = tree_->plan().first[variable];
  const int parts = tree_->plan().BucketSize(variable);
  std::vector<double*> shifts(parts);
  std::vector<double> weights(parts);
  std::vector<double> moves(parts);
  for (int part = 0; part < parts; ++part) {
    shifts[part] = tree_->Shift(first + part).data();
    weights[part] = tree_->reduction(first + part).weight;
  }
  const double limit = upper ? kLongestUpperShift : kLongestLowerShift;
  const size_t size = tree_->Shift(first).size();
  for (size_t i = 0; i < size; ++i) {
    double mean = 0;
    for (int part = 0; part < parts; ++part) {
      moves[part] = std::max(log_beliefs_[part * size + i], upper ? kLogZero : kLeastLowerBelief);
      mean += weights[part] * moves[part];
    }
    if (mean == kLogZero) {
      // What the relaxation rules out, the model does too.
      for (double* shift : shifts) shift[i] = kLogZero;
      continue;
    }
    double longest = limit;
    for (int part = 0; part < parts; ++part) {
      moves[part] = weights[part] * (mean - moves[part]);
      longest = std::max(longest, std::abs(moves[part]));
    }
    for (int part = 1; part < parts; ++part) {
      const double move = step_ * limit / longest * moves[part];
      shifts[part][i] += move;
      shifts[0][i] -= move;
    }
  }
}

// A gradient step on the logs of the weights' sizes, which keeps their signs and their sum of 1.
void WmbTuner::ShiftWeights(int variable, const std::vector<double>& entropies) {
  const int first = tree_->plan().first[variable];
  const int parts = tree_->plan().BucketSize(variable);
  const auto weight = [&](int part) -> double& { return tree_->reduction(first + part).weight; };
  const auto growth = [&](double slope) {
    return std::exp(std::clamp(4 * step_ * slope, -1.0, 1.0));
  };
  if (side_ == Side::kUpper) {
    double mean = 0;
    double total = 0;
    for (int part = 0; part < parts; ++part) mean += weight(part) * entropies[part];
    for (int part = 0; part < parts; ++part) {
      weight(part) = std::max(kLeastWeight / parts, weight(part) * growth(mean - entropies[part]));
      total += weight(part);
    }
    for (int part = 0; part < parts; ++part) weight(part) /= total;
    return;
  }
  int positive = 0;
  while (weight(positive) < 0) ++positive;
  weight(positive) = 1;
  for (int part = 0; part < parts; ++part) {
    if (part == positive) continue;
    weight(part) = std::clamp(weight(part) * growth(entropies[positive] - entropies[part]),
                              -kMostWeight, -kLeastWeight);
    weight(positive) -= weight(part);
  }
}

void WmbTuner::CopyParameters(bool save) {
  double* saved = slab_.data();
  for (int node = 0; node < saved_weights_.size(); ++node) {
    const std::span<double> shift = tree_->Shift(node);
    if (save) {
      saved_weights_[node] = tree_->reduction(node).weight;
      std::copy(shift.begin(), shift.end(), saved);
    } else {
      tree_->reduction(node).weight = saved_weights_[node];
      std::copy_n(saved, shift.size(), shift.begin());
    }
    saved += shift.size();
  }
}

}  // namespace bracket
