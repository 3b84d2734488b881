#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "lib/runtime/memory.h"
#include "lib/search/search_space.h"

namespace bracket {

// The solutions of subproblems, as trees that share their subtrees. A solution is the index of a
// state followed by a solution for each searched child. Index 0 is no solution.
class SolutionStore {
 public:
  SolutionStore(const SearchSpace& space, std::shared_ptr<MemoryBudget> memory, double most_bytes)
      : space_(space), memory_(std::move(memory)), most_bytes_(most_bytes) {}

  // Whether every variable could add one more solution.
  bool HasRoom() const { return size_ + 2 * space_.nodes.size() <= capacity_; }
  // Adds room. False if memory does not allow.
  bool Grow();

  uint32_t Add(int state, std::span<const uint32_t> children) {
    const uint32_t solution = size_;
    words_[size_++] = state;
    for (const uint32_t child : children) words_[size_++] = child;
    return solution;
  }

  // Drops all solutions but these, each with its variable, which get new indices.
  void KeepOnly(std::span<const std::pair<int, uint32_t*>> roots);

  // Writes a solution of the subproblem at `variable` into `assignment`.
  void Write(int variable, uint32_t solution, Assignment& assignment) const;

 private:
  const SearchSpace& space_;
  const std::shared_ptr<MemoryBudget> memory_;
  const double most_bytes_;
  Slab slab_;
  uint32_t* words_ = nullptr;
  uint32_t size_ = 1;
  uint64_t capacity_ = 0;
};

}  // namespace bracket
