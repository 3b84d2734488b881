#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/search/progress.h"
#include "lib/search/search_space.h"

namespace bracket {

// Best-first AND/OR graph search (AO*): it keeps the explored graph, and always expands a tip of
// the cheapest partial solution. The first solution that it completes is optimal.
class Aobf {
 public:
  Aobf(std::shared_ptr<const SearchSpace> space, std::shared_ptr<MemoryBudget> memory);

  SearchProgress Run(const Stop& stop);

  double LogUpper() const { return space_->log_bound - or_nodes_[kRoot].cost; }
  // The cheapest partial solution, completed greedily.
  Assignment BestAssignment() const;
  int64_t nodes() const { return expanded_; }

 private:
  static constexpr size_t kRoot = 0;
  static constexpr size_t kUnexpanded = -1;

  struct OrNode {
    double cost = 0;   // a lower bound, which may lag behind a child that another parent improved
    size_t first = 0;  // of its AND nodes
    int best = 0;
    bool solved = false;
  };
  struct AndNode {
    double cost;
    size_t first = kUnexpanded;  // of its children, in links_
  };

  size_t FindOrAdd(int variable);
  // Brings a node's cost, best state and solved mark up to date with its children.
  void Revise(int variable, size_t index);
  bool ReserveMore();

  const std::shared_ptr<const SearchSpace> space_;
  const std::shared_ptr<MemoryBudget> memory_;
  Cursor cursor_;
  std::deque<OrNode> or_nodes_;
  std::deque<AndNode> and_nodes_;
  std::deque<size_t> links_;
  // Sharded by key, so that no rehash is long enough to hold up a stop.
  std::vector<absl::flat_hash_map<uint64_t, size_t>> by_context_;
  std::vector<std::pair<int, size_t>> path_;  // variables and their OR nodes
  std::vector<double> costs_;
  std::vector<Reservation> reservations_;
  double reserved_ = 0;
  int64_t expanded_ = 0;
};

}  // namespace bracket
