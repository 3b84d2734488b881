#include "lib/sampling/wmb_proposal.h"

#include <cmath>

namespace bracket {
namespace {

constexpr int kSize = SampleBatch::kSize;

// A state with a chance in proportion to its share. `total` is their sum, and positive.
int Pick(std::span<const double> shares, double total, Random& random) {
  double left = random.Uniform() * total;
  int picked = 0;
  for (int state = 0; state < shares.size(); ++state) {
    picked = left >= 0 && shares[state] > 0 ? state : picked;
    left -= shares[state];
  }
  return picked;
}

}  // namespace

WmbProposal::WmbProposal(std::shared_ptr<const MiniBucketTree> tree)
    : tree_(std::move(tree)), log_bound_(tree_->LogBound()), first_lookup_{0} {
  std::vector<TableView> inputs;
  for (int node = 0; node < tree_->plan().nodes.size(); ++node) {
    AddLookup(tree_->Message(node), 0);
    inputs.clear();
    tree_->AppendInputs(node, true, inputs);
    for (const TableView& input : inputs) AddLookup(input, 1);
    first_lookup_.push_back(static_cast<int>(lookups_.size()));
  }
}

void WmbProposal::AddLookup(const TableView& table, size_t skipped_axes) {
  const std::span<const int> axes = table.scope.subspan(skipped_axes);
  const int first = static_cast<int>(axes_.size());
  axes_.insert(axes_.end(), axes.begin(), axes.end());
  lookups_.push_back({table.values, static_cast<int64_t>(TableSize(axes, tree_->graph().domains)),
                      first, static_cast<int>(axes_.size())});
}

WmbProposal::Offsets WmbProposal::OffsetsIn(const Lookup& lookup, const SampleBatch& batch) const {
  Offsets offsets = {};
  for (int axis = lookup.first_axis; axis < lookup.end_axis; ++axis) {
    const int64_t size = tree_->graph().domains[axes_[axis]];
    const std::array<int, kSize>& states = batch.states[axes_[axis]];
    for (int i = 0; i < kSize; ++i) offsets[i] = offsets[i] * size + states[i];
  }
  return offsets;
}

void WmbProposal::ReadRatios(int node, const SampleBatch& batch,
                             std::vector<double>& ratios) const {
  const size_t states = ratios.size() / kSize;
  const Lookup& message = lookups_[first_lookup_[node]];
  Offsets offsets = OffsetsIn(message, batch);
  for (int i = 0; i < kSize; ++i) {
    const double value = message.values[offsets[i]];
    std::fill_n(&ratios[i * states], states, value == kLogZero ? kLogZero : -value);
  }
  for (int index = first_lookup_[node] + 1; index < first_lookup_[node + 1]; ++index) {
    const Lookup& input = lookups_[index];
    offsets = OffsetsIn(input, batch);
    for (size_t state = 0; state < states; ++state) {
      const double* slice = input.values + state * input.state_stride;
      for (int i = 0; i < kSize; ++i) ratios[i * states + state] += slice[offsets[i]];
    }
  }
}

void WmbProposal::Draw(Random& random, SampleBatch& batch) const {
  const MiniBucketPlan& plan = tree_->plan();
  const std::vector<int>& domains = tree_->graph().domains;
  batch.states.resize(domains.size());
  // The ratios' product over all mini-buckets telescopes to the sample's value over the bound.
  batch.log_value.fill(log_bound_);
  batch.log_weight.fill(log_bound_);
  std::vector<double> ratios;
  std::vector<double> bucket_ratios;
  std::vector<double> mixture;
  for (int variable = static_cast<int>(domains.size()); variable-- > 0;) {
    const size_t states = domains[variable];
    ratios.resize(kSize * states);
    bucket_ratios.assign(ratios.size(), 0);
    mixture.assign(ratios.size(), 0);
    for (int node = plan.first[variable]; node < plan.first[variable + 1]; ++node) {
      ReadRatios(node, batch, ratios);
      const double weight = tree_->reduction(node).weight;
      for (size_t i = 0; i < ratios.size(); ++i) {
        bucket_ratios[i] += ratios[i];
        // A state that any mini-bucket rules out is not proposed, which only lowers the weights.
        mixture[i] =
            bucket_ratios[i] == kLogZero ? 0 : mixture[i] + weight * std::exp(ratios[i] / weight);
      }
    }
    for (int i = 0; i < kSize; ++i) {
      const std::span<const double> shares(&mixture[i * states], states);
      double total = 0;
      for (const double share : shares) total += share;
      const int state = batch.states[variable][i] = Pick(shares, total, random);
      if (total == 0) {
        batch.log_value[i] = batch.log_weight[i] = kLogZero;
        continue;
      }
      const double ratio = bucket_ratios[i * states + state];
      batch.log_value[i] += ratio;
      // In a whole bucket the ratio is the chance of the state, and the two cancel.
      if (plan.BucketSize(variable) > 1) {
        batch.log_weight[i] += ratio - std::log(shares[state] / total);
      }
    }
  }
}

}  // namespace bracket
