#include "lib/buckets/content_partition.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "lib/kernel/contraction.h"
#include "lib/kernel/slice.h"
#include "lib/runtime/random.h"

namespace bracket {
namespace {

constexpr int kSamples = 64;
constexpr double kMostLoss = 20;  // in nats; what a missed zero counts for
// Groups compared at once, which keeps a huge bucket's cost linear.
constexpr size_t kMostOpen = 48;

struct Group {
  std::vector<int> members;
  Scope scope;
  int functions = 1;
  std::vector<double> slices;   // the members' product, for each state and each sample
  std::vector<double> message;  // what it would send alone, for each sample
};

class GreedyMerger {
 public:
  GreedyMerger(std::span<const TableView> tables, int variable, std::span<const int> domains,
               const BucketLimits& limits, Relaxation relaxation)
      : tables_(tables),
        variable_(variable),
        domains_(domains),
        limits_(limits),
        together_(ReductionOf(relaxation, 0, 1)),
        apart_(ReductionOf(relaxation, 0, 2)),
        one_(SampleContraction(1)),
        two_(SampleContraction(2)) {}

  void Add(std::vector<int> members) {
    const std::span<const int> widest = tables_[members[0]].scope;
    Group group{std::move(members), {widest.begin(), widest.end()}};
    group.slices.resize(domains_[variable_] * kSamples);
    for (const int member : group.members) AddSamples(tables_[member], group.slices);
    Open(std::move(group));
    if (open_.size() > kMostOpen && !MergeBest()) Close(open_.begin()->first);
  }

  Partition Finish() {
    while (MergeBest()) {
    }
    while (!open_.empty()) Close(open_.begin()->first);
    // The widest group goes first, where it is the one that sums.
    std::stable_sort(closed_.begin(), closed_.end(), [](const Group& a, const Group& b) {
      return a.scope.size() > b.scope.size();
    });
    Partition partition;
    for (Group& group : closed_) partition.push_back(std::move(group.members));
    return partition;
  }

 private:
  struct Merge {
    double loss;
    size_t width;
    int a;
    int b;
  };

  // Eliminates the state from `count` lists of slices.
  Contraction SampleContraction(int count) const {
    const Scope both = {0, 1};
    return {Scope{domains_[variable_], kSamples}, std::vector<Layout>(count, {both}), Scope{1}};
  }

  void AddSamples(const TableView& table, std::vector<double>& slices) const {
    std::vector<int64_t> offsets(kSamples);
    for (const int other : table.scope) {
      Random random(other);  // so every table sees the same states of this variable
      for (int64_t& offset : offsets) {
        offset =
            offset * domains_[other] + (other == variable_ ? 0 : random.Below(domains_[other]));
      }
    }
    const int64_t stride = SplitAt(table.scope, domains_, variable_).inner;
    for (size_t i = 0; i < slices.size(); ++i) {
      slices[i] += table.values[offsets[i % kSamples] + i / kSamples * stride];
    }
  }

  double LossApart(const Group& a, const Group& b) const {
    const std::array inputs = {a.slices.data(), b.slices.data()};
    std::array<double, kSamples> merged;
    two_.Run(together_, inputs.data(), merged.data());
    double loss = 0;
    for (int i = 0; i < kSamples; ++i) {
      const double apart = a.message[i] + b.message[i];
      if (apart > merged[i]) loss += std::min(apart - merged[i], kMostLoss);
    }
    return loss;
  }

  void Open(Group group) {
    const double* slices = group.slices.data();
    group.message.resize(kSamples);
    one_.Run(apart_, &slices, group.message.data());
    for (const auto& [id, other] : open_) {
      const Scope joint = UnionOf(group.scope, other.scope);
      const bool grows = joint.size() > std::max(group.scope.size(), other.scope.size());
      if (group.functions + other.functions > limits_.functions) continue;
      if (grows && !limits_.Allow(joint, domains_)) continue;
      merges_.push_back({LossApart(group, other), joint.size(), id, next_id_});
    }
    open_.emplace(next_id_++, std::move(group));
  }

  Group Take(int id) {
    std::erase_if(merges_, [&](const Merge& merge) { return merge.a == id || merge.b == id; });
    return std::move(open_.extract(id).mapped());
  }

  void Close(int id) {
    Group group = Take(id);
    closed_.push_back({std::move(group.members), std::move(group.scope)});
  }

  bool MergeBest() {
    if (merges_.empty()) return false;
    const Merge best = *std::max_element(merges_.begin(), merges_.end(), [](auto& x, auto& y) {
      return std::pair(x.loss, y.width) < std::pair(y.loss, x.width);
    });
    Group group = Take(best.a);
    const Group other = Take(best.b);
    group.members.insert(group.members.end(), other.members.begin(), other.members.end());
    group.scope = UnionOf(group.scope, other.scope);
    group.functions += other.functions;
    for (size_t i = 0; i < group.slices.size(); ++i) group.slices[i] += other.slices[i];
    Open(std::move(group));
    return true;
  }

  const std::span<const TableView> tables_;
  const int variable_;
  const std::span<const int> domains_;
  const BucketLimits limits_;
  const Reduction together_;
  const Reduction apart_;
  const Contraction one_;
  const Contraction two_;
  std::map<int, Group> open_;  // oldest first
  std::vector<Merge> merges_;
  std::vector<Group> closed_;
  int next_id_ = 0;
};

}  // namespace

Partition PartitionByContent(std::span<const TableView> tables, int variable,
                             std::span<const int> domains, const BucketLimits& limits,
                             Relaxation relaxation) {
  std::vector<std::span<const int>> scopes;
  for (const TableView& table : tables) scopes.push_back(table.scope);
  if (Partition whole = PartitionByScope(scopes, domains, limits); whole.size() == 1) return whole;
  GreedyMerger merger(tables, variable, domains, limits, relaxation);
  for (std::vector<int>& members : PartitionByScope(scopes, domains, {.functions = 1})) {
    merger.Add(std::move(members));
  }
  return merger.Finish();
}

absl::StatusOr<MiniBucketPlan> PlanByContent(const FactorGraph& graph, const BucketLimits& limits,
                                             Relaxation relaxation, const Resources& resources) {
  std::vector<Slab> messages;  // by mini-bucket, each until its parent has used it
  absl::Status status;
  Stop abandon(resources.stop, kInfinity);
  const Partitioner by_scope = ScopePartitioner(graph, limits);

  const auto send = [&](std::span<const TableView> inputs, Reduction reduction) -> absl::Status {
    Scope scope;
    for (const TableView& input : inputs) scope = UnionOf(scope, input.scope);
    scope.erase(scope.begin());
    const double entries = TableSize(scope, graph.domains);
    std::optional<Slab> slab = Slab::Make(resources.memory, entries);
    if (!slab) return OutOfMemory("a bucket table", entries * sizeof(double), *resources.memory);
    if (!Eliminate(graph.domains, inputs, scope, slab->data(), reduction, resources)) {
      return Stopped();
    }
    messages.push_back(std::move(*slab));
    return absl::OkStatus();
  };
  const auto by_content = [&](const MiniBucket& bucket, const MiniBucketPlan& plan) {
    // Planning notices the stop only a few buckets later.
    if (abandon.Reached()) return by_scope(bucket, plan);
    std::vector<TableView> tables;
    for (const int factor : bucket.factors) tables.push_back(ViewOf(graph.factors[factor]));
    for (const int child : bucket.children) {
      tables.push_back({plan.nodes[child].message_scope(), messages[child].data()});
    }
    Partition partition =
        PartitionByContent(tables, tables[0].scope[0], graph.domains, limits, relaxation);
    const int parts = static_cast<int>(partition.size());
    for (int rank = 0; rank < parts && status.ok(); ++rank) {
      std::vector<TableView> inputs;
      for (const int member : partition[rank]) inputs.push_back(tables[member]);
      status = send(inputs, ReductionOf(relaxation, rank, parts));
    }
    if (!status.ok()) abandon.Request();
    for (const int child : bucket.children) messages[child] = Slab();
    return partition;
  };

  std::optional<MiniBucketPlan> plan = PlanMiniBuckets(graph, by_content, abandon);
  if (!status.ok()) return status;
  if (!plan || abandon.Reached()) return Stopped();
  return std::move(*plan);
}

}  // namespace bracket
