#include "lib/propagation/mini_clusters.h"

#include <algorithm>
#include <cmath>

#include "lib/buckets/content_partition.h"

namespace bracket {
namespace {

Relaxation RelaxationOf(Elimination elimination) {
  return elimination == Elimination::kMin ? Relaxation::kSumMin : Relaxation::kSumMax;
}

struct OwnedTable {
  Scope scope;
  Slab slab;
};

struct Table {
  TableView view;
  std::shared_ptr<const OwnedTable> owner;  // null for a factor or an upward message
};

// A product that is kept as its terms: what one cluster sends to another.
struct TableSet {
  std::vector<Table> tables;
  long double log_constant = 0;
};

// What a variable's subtree sends to its parent.
struct Upward {
  std::vector<int> nodes;  // the mini-buckets whose messages leave the subtree
  long double log_constant = 0;
};

class DownwardPass {
 public:
  DownwardPass(const MiniBucketTree& up, const MiniClusterOptions& options,
               const Resources& resources)
      : up_(up),
        domains_(up.graph().domains),
        options_(options),
        resources_(resources),
        upward_(domains_.size()),
        children_(domains_.size()),
        beliefs_{std::vector<std::vector<double>>(domains_.size()), up.plan().width,
                 up.plan().exact} {}

  absl::StatusOr<ClusterBeliefs> Run() {
    for (const int root : LinkClusters()) pending_.push_back({{root}});
    while (!pending_.empty()) {
      Visit visit = std::move(pending_.back());
      pending_.pop_back();
      if (resources_.stop.Reached()) return Stopped();
      const absl::Status status = visit.siblings.size() == 1
                                      ? Enter(visit.siblings[0], std::move(visit.outside))
                                      : Descend(visit.siblings, visit.outside);
      if (!status.ok()) return status;
    }
    return std::move(beliefs_);
  }

 private:
  // Some children of one cluster, and the message from everything outside their subtrees.
  struct Visit {
    std::vector<int> siblings;
    TableSet outside;
  };

  // Recovers the bucket tree from where the messages go, and returns its roots.
  std::vector<int> LinkClusters() {
    const MiniBucketPlan& plan = up_.plan();
    std::vector<int> roots;
    for (int variable = 0; variable < domains_.size(); ++variable) {
      Upward& upward = upward_[variable];
      for (int node = plan.first[variable]; node < plan.first[variable + 1]; ++node) {
        if (plan.nodes[node].parent >= 0) {
          upward.nodes.push_back(node);
        } else {
          upward.log_constant += *up_.Message(node).values;
        }
      }
      const auto target = [&](int node) { return plan.nodes[node].scope[1]; };
      if (upward.nodes.empty()) {
        roots.push_back(variable);
        continue;
      }
      int parent = target(upward.nodes[0]);
      for (const int node : upward.nodes) parent = std::min(parent, target(node));
      children_[parent].push_back(variable);
      upward_[parent].log_constant += upward.log_constant;
      for (const int node : upward.nodes) {
        if (target(node) != parent) upward_[parent].nodes.push_back(node);
      }
    }
    return roots;
  }

  void AddUpward(std::span<const int> clusters, TableSet& set) const {
    for (const int cluster : clusters) {
      for (const int node : upward_[cluster].nodes) set.tables.push_back({up_.Message(node)});
      set.log_constant += upward_[cluster].log_constant;
    }
  }

  absl::Status Enter(int variable, TableSet set) {
    const MiniBucketPlan& plan = up_.plan();
    for (int node = plan.first[variable]; node < plan.first[variable + 1]; ++node) {
      for (const int factor : plan.nodes[node].factors) {
        set.tables.push_back({ViewOf(up_.graph().factors[factor])});
      }
    }
    TableSet all = set;
    AddUpward(children_[variable], all);
    if (absl::Status status = Project(all, {variable}); !status.ok()) return status;
    std::vector<double>& joint = beliefs_.log_joint[variable];
    joint.assign(domains_[variable], static_cast<double>(all.log_constant));
    for (const Table& table : all.tables) {
      for (size_t state = 0; state < joint.size(); ++state)
        joint[state] += table.view.values[state];
    }
    return children_[variable].empty() ? absl::OkStatus() : Descend(children_[variable], set);
  }

  // Sends to each half of the siblings, so that k of them cost k log k tables and not k squared.
  absl::Status Descend(std::span<const int> siblings, const TableSet& outside) {
    const std::span<const int> left = siblings.first(siblings.size() / 2);
    const std::span<const int> right = siblings.subspan(left.size());
    for (const auto& [half, rest] : {std::pair(left, right), std::pair(right, left)}) {
      if (half.empty()) continue;
      Scope separator;
      for (const int cluster : half) {
        for (const int node : upward_[cluster].nodes) {
          separator = UnionOf(separator, up_.Message(node).scope);
        }
      }
      Visit visit{{half.begin(), half.end()}, outside};
      AddUpward(rest, visit.outside);
      if (absl::Status status = Project(visit.outside, separator); !status.ok()) return status;
      pending_.push_back(std::move(visit));
    }
    return absl::OkStatus();
  }

  // Eliminates, one after another, the variables that `kept` lacks.
  absl::Status Project(TableSet& set, const Scope& kept) {
    absl::Status status = MergeEqualScopes(set);
    Scope present;
    for (const Table& table : set.tables) present = UnionOf(present, table.view.scope);
    for (const int variable : present) {
      if (status.ok() && !std::binary_search(kept.begin(), kept.end(), variable)) {
        status = resources_.stop.Reached() ? Stopped() : EliminateFrom(set, variable);
      }
    }
    return status;
  }

  absl::Status MergeEqualScopes(TableSet& set) {
    const auto before = [](const Table& a, const Table& b) {
      return std::ranges::lexicographical_compare(a.view.scope, b.view.scope);
    };
    std::vector<Table> tables = std::exchange(set.tables, {});
    std::stable_sort(tables.begin(), tables.end(), before);
    absl::Status status;
    for (auto table = tables.begin(); table != tables.end() && status.ok();) {
      const auto end = std::upper_bound(table, tables.end(), *table, before);
      if (end - table == 1) {
        set.tables.push_back(*table++);
        continue;
      }
      std::vector<TableView> inputs;
      while (table != end) inputs.push_back(table++->view);
      status = AddProduct(inputs, -1, Reduction::Max(), set);
    }
    return status;
  }

  absl::Status EliminateFrom(TableSet& set, int variable) {
    std::vector<Table> bucket;
    std::vector<TableView> views;
    std::vector<std::span<const int>> scopes;
    std::erase_if(set.tables, [&](const Table& table) {
      if (!std::ranges::binary_search(table.view.scope, variable)) return false;
      bucket.push_back(table);
      views.push_back(table.view);
      scopes.push_back(table.view.scope);
      return true;
    });
    const Relaxation relaxation = RelaxationOf(options_.elimination);
    const Partition partition =
        options_.by_content
            ? PartitionByContent(views, variable, domains_, options_.limits, relaxation)
            : PartitionByScope(scopes, domains_, options_.limits);
    const int parts = static_cast<int>(partition.size());
    if (parts > 1) beliefs_.exact = false;
    const bool mean = options_.elimination == Elimination::kMean;
    if (mean) set.log_constant -= (parts - 1) * std::log(domains_[variable]);
    absl::Status status;
    for (int rank = 0; rank < parts && status.ok(); ++rank) {
      std::vector<TableView> inputs;
      for (const int member : partition[rank]) inputs.push_back(views[member]);
      status = AddProduct(inputs, variable, ReductionOf(relaxation, mean ? 0 : rank, parts), set);
    }
    return status;
  }

  // Adds to `set` the product of `inputs`, with the variable `eliminated` gone if they have it.
  absl::Status AddProduct(std::span<const TableView> inputs, int eliminated, Reduction reduction,
                          TableSet& set) {
    Scope scope;
    for (const TableView& input : inputs) scope = UnionOf(scope, input.scope);
    beliefs_.width = std::max(beliefs_.width, static_cast<int>(scope.size()));
    std::erase(scope, eliminated);
    const double entries = TableSize(scope, domains_);
    std::optional<Slab> slab = Slab::Make(resources_.memory, entries);
    if (!slab) return OutOfMemory("a mini-cluster", entries * sizeof(double), *resources_.memory);
    if (!Eliminate(domains_, inputs, scope, slab->data(), reduction, resources_)) return Stopped();
    if (scope.empty()) {
      set.log_constant += *slab->data();
    } else {
      auto owner = std::make_shared<OwnedTable>(OwnedTable{std::move(scope), std::move(*slab)});
      set.tables.push_back({{owner->scope, owner->slab.data()}, owner});
    }
    return absl::OkStatus();
  }

  const MiniBucketTree& up_;
  const std::vector<int>& domains_;
  const MiniClusterOptions& options_;
  const Resources& resources_;
  std::vector<Upward> upward_;
  std::vector<std::vector<int>> children_;
  std::vector<Visit> pending_;
  ClusterBeliefs beliefs_;
};

}  // namespace

absl::StatusOr<MiniBucketTree::Pointer> MiniClustersUp(std::shared_ptr<const FactorGraph> graph,
                                                       MiniBucketPlan plan, Elimination elimination,
                                                       const Resources& resources) {
  auto made = MiniBucketTree::Allocate(std::move(graph), std::move(plan), RelaxationOf(elimination),
                                       resources);
  if (!made.ok()) return made;
  MiniBucketTree& tree = **made;
  for (int node = 0; node < tree.plan().nodes.size(); ++node) {
    const int variable = tree.plan().nodes[node].variable();
    if (elimination == Elimination::kMean && node > tree.plan().first[variable]) {
      tree.reduction(node) = Reduction::LogSum();
      std::ranges::fill(tree.Shift(node), -std::log(tree.graph().domains[variable]));
    }
    if (resources.stop.Reached() || !tree.Send(node, resources)) return Stopped();
  }
  return made;
}

absl::StatusOr<ClusterBeliefs> MiniClustersDown(const MiniBucketTree& up,
                                                const MiniClusterOptions& options,
                                                const Resources& resources) {
  return DownwardPass(up, options, resources).Run();
}

}  // namespace bracket
