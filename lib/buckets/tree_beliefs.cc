#include "lib/buckets/tree_beliefs.h"

#include <algorithm>
#include <array>

namespace bracket {
namespace {

struct ScratchSizes {
  double message = 0;
  double inputs = 0;
};

ScratchSizes ScratchFor(const FactorGraph& graph, const MiniBucketPlan& plan, bool reverse) {
  ScratchSizes sizes;
  for (const MiniBucket& node : plan.nodes) {
    if (plan.BucketSize(node.variable()) == 1) continue;
    sizes.message = std::max(sizes.message, TableSize(node.message_scope(), graph.domains));
    if (!reverse) continue;
    double inputs = TableSize(plan.matched[node.variable()], graph.domains);
    for (const int factor : node.factors) {
      inputs += TableSize(graph.factors[factor].scope, graph.domains);
    }
    for (const int child : node.children) {
      inputs += TableSize(plan.nodes[child].message_scope(), graph.domains);
    }
    sizes.inputs = std::max(sizes.inputs, inputs);
  }
  return sizes;
}

}  // namespace

double TreeBeliefs::Bytes(const FactorGraph& graph, const MiniBucketPlan& plan, bool reverse) {
  const ScratchSizes scratch = ScratchFor(graph, plan, reverse);
  return (plan.message_entries + scratch.message + scratch.inputs) * sizeof(double);
}

absl::StatusOr<TreeBeliefs> TreeBeliefs::Create(const MiniBucketTree& tree, bool reverse,
                                                const Resources& resources) {
  const double bytes = Bytes(tree.graph(), tree.plan(), reverse);
  std::optional<Slab> slab = Slab::Make(resources.memory, bytes / sizeof(double));
  if (!slab) return OutOfMemory("the backward messages", bytes, *resources.memory);

  TreeBeliefs beliefs(tree);
  double* next = slab->data();
  for (const MiniBucket& node : tree.plan().nodes) {
    beliefs.backward_.push_back(next);
    next += static_cast<int64_t>(TableSize(node.message_scope(), tree.graph().domains));
  }
  beliefs.trial_message_ = next;
  beliefs.input_copies_ =
      next + static_cast<int64_t>(ScratchFor(tree.graph(), tree.plan(), reverse).message);
  beliefs.slab_ = std::move(*slab);
  beliefs.Invalidate();
  return beliefs;
}

void TreeBeliefs::Gather(int node) {
  inputs_.clear();
  tree_->AppendInputs(node, true, inputs_);
  if (tree_->reduction(node).weight > 0) return;
  // Under a negative weight a belief of zero is +infinity, which must not meet -infinity. An input
  // is zero only where the belief is, so any finite value can stand in for it.
  double* next = input_copies_;
  for (TableView& input : inputs_) {
    const double* end =
        input.values + static_cast<int64_t>(TableSize(input.scope, tree_->graph().domains));
    if (std::find(input.values, end, kLogZero) == end) continue;
    const double* original = std::exchange(input.values, next);
    next = std::replace_copy(original, end, next, kLogZero, 0.0);
  }
}

bool TreeBeliefs::SumInputs(int node, std::span<const int> scope, double* output,
                            const Resources& resources) {
  const std::vector<int>& domains = tree_->graph().domains;
  const Reduction reduction = tree_->reduction(node);
  if (!Eliminate(domains, inputs_, scope, output, reduction, resources)) return false;
  const double inverse_weight = 1 / reduction.weight;
  for (double& value : std::span(output, static_cast<size_t>(TableSize(scope, domains)))) {
    value *= inverse_weight;
  }
  return true;
}

bool TreeBeliefs::LogBelief(int node, std::span<const int> scope, double* output,
                            const Resources& resources) {
  Gather(node);
  inputs_.push_back(Backward(node));
  return SumInputs(node, scope, output, resources);
}

std::optional<double> TreeBeliefs::Entropy(int node, double log_total, const Resources& resources) {
  // A finite difference keeps the work in the kernel, and a gradient needs only a few digits.
  constexpr double kNudge = 1e-4;
  Gather(node);
  const std::span<const int> scope = tree_->Message(node).scope;
  const Reduction nudged = Reduction::Weighted(tree_->reduction(node).weight * (1 + kNudge));
  if (!Eliminate(tree_->graph().domains, inputs_, scope, trial_message_, nudged, resources)) {
    return std::nullopt;
  }
  inputs_ = {{scope, trial_message_}, Backward(node)};
  double nudged_total = 0;
  if (!SumInputs(node, {}, &nudged_total, resources)) return std::nullopt;
  return (nudged_total - log_total) / kNudge;
}

void TreeBeliefs::TurnBeliefIntoMessage(int node) {
  const TableView forward = tree_->Message(node);
  const double weight = tree_->reduction(node).weight;
  const auto size = static_cast<int64_t>(TableSize(forward.scope, tree_->graph().domains));
  double* table = backward_[node];
  for (int64_t i = 0; i < size; ++i) {
    const double value = weight * table[i] - forward.values[i];
    table[i] = forward.values[i] == kLogZero ? weight * kLogZero : value;
  }
}

bool TreeBeliefs::SendToChildren(int node, const Resources& resources) {
  constexpr int kFewChildren = 4;
  constexpr double kMostJointEntries = 1 << 16;
  const MiniBucket& bucket = tree_->plan().nodes[node];
  const std::vector<int>& domains = tree_->graph().domains;
  if (bucket.parent < 0) {
    *backward_[node] = 0;
    TurnBeliefIntoMessage(node);
  }
  if (bucket.children.empty()) return true;
  Gather(node);
  inputs_.push_back(Backward(node));
  Factor joint;  // spares a hub from combining all its children again for each of them
  if (bucket.children.size() > kFewChildren &&
      TableSize(bucket.scope, domains) <= kMostJointEntries) {
    joint = EliminateToFactor(domains, inputs_, bucket.scope);
    inputs_ = {ViewOf(joint)};
  }
  for (const int child : bucket.children) {
    if (!SumInputs(node, tree_->Message(child).scope, backward_[child], resources)) return false;
    TurnBeliefIntoMessage(child);
  }
  return true;
}

bool TreeBeliefs::Update(const Resources& resources) {
  for (; pending_ > 0; --pending_) {
    if (resources.stop.Reached() || !SendToChildren(pending_ - 1, resources)) return false;
  }
  return true;
}

std::optional<Distributions> TreeBeliefs::Marginals(const Resources& resources) {
  if (!Update(resources)) return std::nullopt;
  const MiniBucketPlan& plan = tree_->plan();
  Distributions marginals;
  std::vector<double> logs;
  for (int variable = 0; variable < tree_->graph().variable_count(); ++variable) {
    int heaviest = plan.first[variable];
    for (int node = heaviest; node < plan.first[variable + 1]; ++node) {
      if (tree_->reduction(node).weight > tree_->reduction(heaviest).weight) heaviest = node;
    }
    logs.resize(tree_->graph().domains[variable]);
    if (resources.stop.Reached() ||
        !LogBelief(heaviest, std::array{variable}, logs.data(), resources)) {
      return std::nullopt;
    }
    marginals.push_back(DistributionOf(logs));
  }
  return marginals;
}

}  // namespace bracket
