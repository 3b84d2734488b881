#include "lib/buckets/mini_bucket_tree.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/kernel/slice.h"

namespace bracket {
namespace {

// Hands out the next `entries` of a slab. Large tables start on a cache line.
double* Carve(double*& next, double entries) {
  if (entries >= 64) next += (8 - reinterpret_cast<uintptr_t>(next) / sizeof(double) % 8) % 8;
  return std::exchange(next, next + static_cast<int64_t>(entries));
}

constexpr double kPaddingPerNode = 16;

}  // namespace

Reduction ReductionOf(Relaxation relaxation, int rank, int parts) {
  if (relaxation == Relaxation::kMax) return Reduction::Max();
  if (relaxation == Relaxation::kHolder) return Reduction::Weighted(1.0 / parts);
  if (rank == 0) return Reduction::LogSum();
  return relaxation == Relaxation::kSumMax ? Reduction::Max() : Reduction::Min();
}

absl::StatusOr<MiniBucketTree::Pointer> MiniBucketTree::Allocate(
    std::shared_ptr<const FactorGraph> graph, MiniBucketPlan plan, Relaxation relaxation,
    const Resources& resources) {
  const double entries = plan.message_entries + plan.shift_entries +
                         kPaddingPerNode * static_cast<double>(plan.nodes.size());
  std::optional<Slab> slab = Slab::Make(resources.memory, entries);
  std::optional<Reservation> overhead;
  if (slab) overhead = Reservation::Make(resources.memory, plan.Bytes() - entries * sizeof(double));
  if (!overhead) {
    slab.reset();
    return OutOfMemory("the bucket tables", plan.Bytes(), *resources.memory);
  }

  Pointer tree(new MiniBucketTree);
  double* next = slab->data();
  for (int index = 0; index < plan.nodes.size(); ++index) {
    const MiniBucket& node = plan.nodes[index];
    const int variable = node.variable();
    const int parts = plan.BucketSize(variable);
    tree->messages_.push_back(Carve(next, TableSize(node.message_scope(), graph->domains)));
    tree->shifts_.push_back(
        parts > 1 ? Carve(next, TableSize(plan.matched[variable], graph->domains)) : nullptr);
    tree->reductions_.push_back(ReductionOf(relaxation, index - plan.first[variable], parts));
  }
  tree->graph_ = std::move(graph);
  tree->plan_ = std::make_shared<MiniBucketPlan>(std::move(plan));
  tree->slab_ = std::move(*slab);
  tree->overhead_ = std::move(*overhead);
  return tree;
}

absl::StatusOr<MiniBucketTree::Pointer> MiniBucketTree::Build(
    std::shared_ptr<const FactorGraph> graph, MiniBucketPlan plan, Relaxation relaxation,
    bool match, const Resources& resources, const std::vector<bool>& maximised) {
  absl::StatusOr<Pointer> tree = Allocate(std::move(graph), std::move(plan), relaxation, resources);
  if (!tree.ok()) return tree;
  const MiniBucketPlan& shape = (*tree)->plan();
  for (int node = 0; node < shape.nodes.size() && !maximised.empty(); ++node) {
    if (maximised[shape.nodes[node].variable()]) (*tree)->reductions_[node] = Reduction::Max();
  }
  for (int variable = 0; variable + 1 < shape.first.size(); ++variable) {
    if (resources.stop.Reached()) return Stopped();
    if (match && shape.BucketSize(variable) > 1 && !(*tree)->Match(variable, resources)) {
      return Stopped();
    }
    for (int node = shape.first[variable]; node < shape.first[variable + 1]; ++node) {
      if (!(*tree)->Send(node, resources)) return Stopped();
    }
  }
  return tree;
}

std::vector<bool> MiniBucketTree::NodesChangedBy(const Evidence& evidence) const {
  std::vector<bool> changed(plan_->nodes.size());
  for (const Observation& observation : evidence) {
    for (int start = plan_->first[observation.variable];
         start < plan_->first[observation.variable + 1]; ++start) {
      for (int node = start; node >= 0 && !changed[node]; node = plan_->nodes[node].parent) {
        changed[node] = true;
      }
    }
  }
  return changed;
}

double MiniBucketTree::WorkToObserve(const Evidence& evidence) const {
  const std::vector<bool> changed = NodesChangedBy(evidence);
  double work = 0;
  for (size_t node = 0; node < changed.size(); ++node) {
    if (changed[node]) work += TableSize(plan_->nodes[node].scope, graph_->domains);
  }
  return work;
}

absl::StatusOr<MiniBucketTree::Pointer> MiniBucketTree::Observe(
    std::shared_ptr<const MiniBucketTree> base, const Evidence& evidence,
    const Resources& resources) {
  const std::vector<bool> changed = base->NodesChangedBy(evidence);
  const std::vector<int>& domains = base->graph_->domains;
  double entries = 0;
  for (int node = 0; node < changed.size(); ++node) {
    if (changed[node]) entries += TableSize(base->Message(node).scope, domains) + 8;
  }
  std::optional<Slab> slab = Slab::Make(resources.memory, entries);
  if (!slab) return OutOfMemory("the bucket tables", entries * sizeof(double), *resources.memory);

  Pointer tree(new MiniBucketTree);
  tree->graph_ = base->graph_;
  tree->plan_ = base->plan_;
  tree->messages_ = base->messages_;
  tree->shifts_ = base->shifts_;
  tree->reductions_ = base->reductions_;
  tree->indicators_.resize(domains.size());
  for (const Observation& observation : evidence) {
    std::vector<double>& indicator = tree->indicators_[observation.variable];
    indicator.assign(domains[observation.variable], kLogZero);
    indicator[observation.state] = 0;
  }
  double* next = slab->data();
  tree->slab_ = std::move(*slab);
  tree->base_ = std::move(base);
  for (int node = 0; node < changed.size(); ++node) {
    if (!changed[node]) continue;
    tree->messages_[node] = Carve(next, TableSize(tree->Message(node).scope, domains));
    if (resources.stop.Reached() || !tree->Send(node, resources)) return Stopped();
  }
  return tree;
}

double MiniBucketTree::LogBound() const {
  long double bound = graph_->log_constant;
  for (size_t node = 0; node < messages_.size(); ++node) {
    if (plan_->nodes[node].parent < 0) bound += *messages_[node];
  }
  return static_cast<double>(bound);
}

void MiniBucketTree::AppendInputs(int node, bool with_shift, std::vector<TableView>& inputs) const {
  const MiniBucket& bucket = plan_->nodes[node];
  const int variable = bucket.variable();
  for (const int child : bucket.children) inputs.push_back(Message(child));
  for (const int factor : bucket.factors) inputs.push_back(ViewOf(graph_->factors[factor]));
  if (!indicators_.empty() && !indicators_[variable].empty()) {
    inputs.push_back({std::span(bucket.scope).first(1), indicators_[variable].data()});
  }
  if (with_shift && shifts_[node] != nullptr) {
    inputs.push_back({plan_->matched[variable], shifts_[node]});
  }
}

std::vector<TableView> MiniBucketTree::BucketInputs(int variable) const {
  std::vector<TableView> inputs;
  for (int node = plan_->first[variable]; node < plan_->first[variable + 1]; ++node) {
    AppendInputs(node, false, inputs);
  }
  return inputs;
}

Assignment MiniBucketTree::Decode(Assignment partial) const {
  partial.resize(graph_->domains.size(), -1);
  std::vector<double> sums;
  std::vector<TableView> inputs;
  for (int variable = graph_->variable_count(); variable-- > 0;) {
    if (partial[variable] >= 0) continue;
    sums.assign(graph_->domains[variable], 0);
    inputs.clear();
    for (int node = plan_->first[variable]; node < plan_->first[variable + 1]; ++node) {
      AppendInputs(node, false, inputs);
    }
    for (const TableView& input : inputs) AddSlice(input, graph_->domains, partial, variable, sums);
    partial[variable] = ArgMax(sums);
  }
  return partial;
}

std::span<double> MiniBucketTree::Shift(int node) {
  if (shifts_[node] == nullptr) return {};
  const Scope& scope = plan_->matched[plan_->nodes[node].variable()];
  return {shifts_[node], static_cast<size_t>(TableSize(scope, graph_->domains))};
}

bool MiniBucketTree::Match(int variable, const Resources& resources) {
  const int begin = plan_->first[variable];
  const int end = plan_->first[variable + 1];
  std::vector<TableView> inputs;
  for (int node = begin; node < end; ++node) {
    inputs.clear();
    AppendInputs(node, false, inputs);
    if (!Eliminate(graph_->domains, inputs, plan_->matched[variable], shifts_[node],
                   reductions_[node], resources)) {
      return false;
    }
  }
  // Each shift turns its mini-bucket's marginal into its share of their sum.
  const size_t size = Shift(begin).size();
  for (size_t i = 0; i < size; ++i) {
    double total = 0;
    for (int node = begin; node < end; ++node) total += shifts_[node][i];
    for (int node = begin; node < end; ++node) {
      const Reduction reduction = reductions_[node];
      const double share =
          reduction.kind == Reduction::Kind::kMax ? 1.0 / (end - begin) : reduction.weight;
      shifts_[node][i] = total == kLogZero ? kLogZero : share * total - shifts_[node][i];
    }
  }
  return true;
}

bool MiniBucketTree::Send(int node, const Resources& resources) {
  std::vector<TableView> inputs;
  AppendInputs(node, true, inputs);
  return Eliminate(graph_->domains, inputs, plan_->nodes[node].message_scope(), messages_[node],
                   reductions_[node], resources);
}

}  // namespace bracket
