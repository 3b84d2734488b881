#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace bracket {

// The entries that a sparse table lists.
template <typename Value>
class Listing {
 public:
  static constexpr int kBytesPerEntry = 32;  // with the room that a growing vector keeps

  void Add(int64_t index, Value value) { entries_.push_back({index, value}); }
  size_t size() const { return entries_.size(); }

  // An index that was added twice. This loses the order in which entries came.
  std::optional<int64_t> FindRepeat() {
    std::sort(entries_.begin(), entries_.end(),
              [](const Entry& a, const Entry& b) { return a.index < b.index; });
    for (size_t i = 1; i < entries_.size(); ++i) {
      if (entries_[i].index == entries_[i - 1].index) return entries_[i].index;
    }
    return std::nullopt;
  }

  // The whole table. Of entries with one index, the last counts.
  std::vector<Value> Expand(double table_size, Value default_value) const {
    std::vector<Value> table(static_cast<size_t>(table_size), default_value);
    for (const Entry& entry : entries_) table[entry.index] = entry.value;
    return table;
  }

 private:
  struct Entry {
    int64_t index;
    Value value;
  };

  std::vector<Entry> entries_;
};

}  // namespace bracket
