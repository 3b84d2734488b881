#include "lib/buckets/conditional_sums.h"

#include <algorithm>
#include <utility>

#include "lib/buckets/plan.h"
#include "lib/kernel/eliminate.h"

namespace bracket {

std::unique_ptr<ConditionalSums> ConditionalSums::Make(const FactorGraph& graph,
                                                       std::span<const int> summed,
                                                       const Resources& resources) {
  std::unique_ptr<ConditionalSums> sums(new ConditionalSums(graph));
  std::vector<int> slice_of_factor;
  const FactorGraph skeleton = sums->MakeSlices(summed, slice_of_factor);
  return sums->MakeBuckets(skeleton, slice_of_factor, resources) ? std::move(sums) : nullptr;
}

FactorGraph ConditionalSums::MakeSlices(std::span<const int> summed,
                                        std::vector<int>& slice_of_factor) {
  states_.assign(graph_.domains.size(), 0);
  seats_.resize(states_.size());
  bucket_of_.assign(states_.size(), -1);
  for (const int variable : summed) {
    bucket_of_[variable] = static_cast<int>(domains_.size());
    domains_.push_back(graph_.domains[variable]);
  }
  for (int variable = 0; variable < graph_.variable_count(); ++variable) {
    if (bucket_of_[variable] < 0) fixed_.push_back(variable);
  }
  FactorGraph skeleton{domains_};
  for (const Factor& factor : graph_.factors) {
    const int index = static_cast<int>(slices_.size());
    Slice& slice = slices_.emplace_back(Slice{.values = factor.log_values.data()});
    int64_t stride = std::ssize(factor.log_values);
    for (const int variable : factor.scope) {
      stride /= graph_.domains[variable];
      if (bucket_of_[variable] < 0) {
        seats_[variable].push_back({index, stride});
      } else {
        slice.scope.push_back(bucket_of_[variable]);
        slice.strides.push_back(stride);
      }
    }
    if (slice.scope.empty()) continue;
    Scope& scope = skeleton.factors.emplace_back(Factor{slice.scope}).scope;
    std::sort(scope.begin(), scope.end());
    slice.bucket = scope[0];
    slice_of_factor.push_back(index);
  }
  return skeleton;
}

bool ConditionalSums::MakeBuckets(const FactorGraph& skeleton, std::span<const int> slice_of_factor,
                                  const Resources& resources) {
  constexpr double kLargestPlanned = 2048;
  const std::optional<MiniBucketPlan> plan =
      PlanMiniBuckets(skeleton, BucketLimits(), resources.stop);
  if (!plan) return false;
  std::optional<Slab> slab = Slab::Make(resources.memory, 2 * plan->message_entries);
  if (!slab) return false;
  slab_ = std::move(*slab);
  double* next = slab_.data();
  double bytes = 160.0 * static_cast<double>(slices_.size() + domains_.size());
  buckets_.resize(domains_.size());
  for (int index = static_cast<int>(buckets_.size()); index-- > 0;) {
    if (index % 64 == 0 && resources.stop.Reached()) return false;
    const MiniBucket& node = plan->nodes[index];
    Bucket& bucket = buckets_[index];
    bucket.scope.assign(node.scope.begin() + 1, node.scope.end());
    bucket.children = node.children;
    bucket.parent = node.parent;
    bucket.root = node.parent < 0 ? index : buckets_[node.parent].root;
    buckets_[bucket.root].stale_below.push_back(index);
    const auto entries = static_cast<int64_t>(TableSize(bucket.scope, domains_));
    bucket.message = std::exchange(next, next + entries);
    bucket.previous = std::exchange(next, next + entries);
    bucket.work = 100 + 3 * entries * domains_[index];
    std::vector<Layout> layouts;
    for (const int factor : node.factors) {
      bucket.slices.push_back(slice_of_factor[factor]);
      layouts.push_back(
          {slices_[bucket.slices.back()].scope, slices_[bucket.slices.back()].strides});
    }
    for (const int child : node.children) layouts.push_back({plan->nodes[child].message_scope()});
    if (TableSize(node.scope, domains_) > kLargestPlanned) continue;
    bytes += static_cast<double>(bucket.planned.emplace(domains_, layouts, bucket.scope).Bytes());
  }
  std::optional<Reservation> reservation = Reservation::Make(resources.memory, bytes);
  if (reservation) reservation_ = std::move(*reservation);
  return reservation.has_value();
}

void ConditionalSums::Move(int variable, int state) {
  const int64_t step = state - std::exchange(states_[variable], state);
  for (const Seat& seat : seats_[variable]) slices_[seat.slice].values += step * seat.stride;
}

void ConditionalSums::Set(int variable, int state) {
  if (states_[variable] == state) return;
  Move(variable, state);
  for (const Seat& seat : seats_[variable]) {
    for (int index = slices_[seat.slice].bucket; index >= 0 && !buckets_[index].stale;
         index = buckets_[index].parent) {
      buckets_[index].stale = true;
      buckets_[buckets_[index].root].stale_below.push_back(index);
    }
  }
}

void ConditionalSums::SetAll(std::span<const int> states) {
  for (const int variable : fixed_) Set(variable, states[variable]);
}

bool ConditionalSums::Send(Bucket& bucket, const Resources& resources) {
  constexpr int64_t kWorkPerPoll = 1 << 17;
  const int64_t polls = work_ / kWorkPerPoll;
  work_ += bucket.work;
  if (work_ / kWorkPerPoll != polls && resources.stop.Reached()) return false;
  std::swap(bucket.message, bucket.previous);
  if (bucket.planned) {
    inputs_.clear();
    for (const int slice : bucket.slices) inputs_.push_back(slices_[slice].values);
    for (const int child : bucket.children) inputs_.push_back(buckets_[child].message);
    bucket.planned->Run(Reduction::LogSum(), inputs_.data(), bucket.message);
    return true;
  }
  std::vector<TableView> views;
  views.reserve(bucket.slices.size() + bucket.children.size());
  for (const int index : bucket.slices) {
    views.push_back({slices_[index].scope, slices_[index].values, slices_[index].strides});
  }
  for (const int child : bucket.children)
    views.push_back({buckets_[child].scope, buckets_[child].message});
  return Eliminate(domains_, views, bucket.scope, bucket.message, Reduction::LogSum(), resources);
}

bool ConditionalSums::Refresh(Bucket& root, const Resources& resources) {
  std::vector<int>& stale = root.stale_below;
  std::sort(stale.rbegin(), stale.rend());
  for (; !stale.empty(); stale.pop_back()) {
    if (!Send(buckets_[stale.back()], resources)) return false;
    buckets_[stale.back()].stale = false;
    sent_.push_back(stale.back());
  }
  return true;
}

std::optional<double> ConditionalSums::LogPart(int variable, const Resources& resources) {
  sent_.clear();
  Bucket& root = buckets_[buckets_[bucket_of_[variable]].root];
  if (!Refresh(root, resources)) return std::nullopt;
  return *root.message;
}

std::optional<double> ConditionalSums::LogTotal(const Resources& resources) {
  sent_.clear();
  long double total = graph_.log_constant;
  for (const Slice& slice : slices_) {
    if (slice.bucket < 0) total += *slice.values;
  }
  for (Bucket& bucket : buckets_) {
    if (bucket.parent >= 0) continue;
    if (!Refresh(bucket, resources)) return std::nullopt;
    total += *bucket.message;
  }
  return static_cast<double>(total);
}

std::optional<double> ConditionalSums::Try(int variable, int state, const Resources& resources) {
  tried_variable_ = variable;
  state_before_ = states_[variable];
  sent_.clear();
  work_ += 10 * std::ssize(seats_[variable]);
  double gain = 0;
  for (const Seat& seat : seats_[variable]) {
    const Slice& slice = slices_[seat.slice];
    if (slice.bucket < 0)
      gain += slice.values[(state - state_before_) * seat.stride] - *slice.values;
  }
  if (gain == kLogZero) {
    Move(variable, state);
    return gain;
  }
  Set(variable, state);
  for (const Seat& seat : seats_[variable]) {
    const int bucket = slices_[seat.slice].bucket;
    if (bucket < 0 || !buckets_[bucket].stale) continue;
    Bucket& root = buckets_[buckets_[bucket].root];
    if (!Refresh(root, resources)) return std::nullopt;
    gain += *root.message - *root.previous;
  }
  return gain;
}

void ConditionalSums::Undo() {
  Move(tried_variable_, state_before_);
  for (const int index : sent_) std::swap(buckets_[index].message, buckets_[index].previous);
  sent_.clear();
}

}  // namespace bracket
