#include "lib/search/solution_store.h"

#include <algorithm>

namespace bracket {

bool SolutionStore::Grow() {
  constexpr double kMostBytes = 1 << 27;  // copying more would hold up a stop
  const uint64_t capacity = std::max<uint64_t>(4 * capacity_, 8 * space_.nodes.size());
  const auto bytes = static_cast<double>(capacity * sizeof(uint32_t));
  if (capacity_ > 0 && bytes > std::min(most_bytes_, kMostBytes)) return false;
  std::optional<Slab> slab = Slab::Make(memory_, bytes / sizeof(double));
  if (!slab) return false;
  auto* words = reinterpret_cast<uint32_t*>(slab->data());
  if (words_ != nullptr) std::copy_n(words_, size_, words);
  words_ = words;
  slab_ = std::move(*slab);
  capacity_ = capacity;
  return true;
}

void SolutionStore::KeepOnly(std::span<const std::pair<int, uint32_t*>> roots) {
  if (words_ == nullptr) return;
  constexpr uint32_t kMoved = uint32_t{1} << 31;  // marks a state that became a forwarding index
  std::vector<uint32_t> kept(1);
  // Each entry is a variable and the place in `kept` that still holds its old index.
  std::vector<std::pair<int, size_t>> pending;
  for (const auto& [top, root] : roots) {
    kept[0] = *root;
    pending.emplace_back(top, 0);
    while (!pending.empty()) {
      const auto [variable, link] = pending.back();
      pending.pop_back();
      uint32_t* old = words_ + kept[link];
      if ((*old & kMoved) == 0) {
        const std::vector<int>& children = space_.nodes[variable].children;
        const auto at = static_cast<uint32_t>(kept.size());
        for (size_t i = 0; i < children.size(); ++i) pending.emplace_back(children[i], at + 1 + i);
        kept.insert(kept.end(), old, old + 1 + children.size());
        *old = kMoved | at;
      }
      kept[link] = *old & ~kMoved;
    }
    *root = kept[0];
  }
  std::copy(kept.begin(), kept.end(), words_);
  size_ = kept.size();
}

void SolutionStore::Write(int variable, uint32_t solution, Assignment& assignment) const {
  std::vector<std::pair<int, uint32_t>> pending = {{variable, solution}};
  while (!pending.empty()) {
    const auto [next, at] = pending.back();
    pending.pop_back();
    if (next != space_.root()) assignment[next] = static_cast<int>(words_[at]);
    const std::vector<int>& children = space_.nodes[next].children;
    for (size_t i = 0; i < children.size(); ++i)
      pending.emplace_back(children[i], words_[at + 1 + i]);
  }
}

}  // namespace bracket
