#include "lib/io/network/bif_block.h"

#include <algorithm>
#include <span>
#include <utility>

#include "lib/io/network/rows.h"
#include "lib/io/status_macros.h"

namespace bracket {
namespace {

class BlockAssembler {
 public:
  BlockAssembler(const BifBlock& block, const NodeFamily& family, const Source& source,
                 NetworkBuilder& builder)
      : block_(block),
        family_(family),
        source_(source),
        builder_(builder),
        model_(builder.model()) {}

  absl::Status SetTable() {
    BRACKET_RETURN_IF_ERROR(builder_.ReserveTable(family_));
    const auto rows = static_cast<int64_t>(family_.rows);
    for (size_t listed = 0; listed < block_.row_places.size(); ++listed) {
      int64_t row = 0;
      for (size_t i = 0; i < family_.parents.size(); ++i)
        row = row * model_.domains[family_.parents[i]] + StatesOf(listed)[i];
      slots_.emplace_back(row, listed);
    }
    BRACKET_ASSIGN_OR_RETURN(const int64_t gap, SortSlots());
    std::vector<double> entries;
    if (!block_.table.empty()) {
      entries = MadeFastest(block_.table, family_.states, rows);
    } else if (!block_.default_row.empty()) {
      entries.reserve(rows * family_.states);
      for (int64_t row = 0; row < rows; ++row)
        entries.insert(entries.end(), block_.default_row.begin(), block_.default_row.end());
    } else if (gap < rows) {
      return Missing(StatesOfRow(model_, family_.parents, gap));
    } else {
      entries.resize(rows * family_.states);
    }
    CopyRows(entries);
    return builder_.SetTable(family_, std::move(entries));
  }

  // State 0 is "absent" for the parents and the child. The row of all absent parents is the leak,
  // and each other row is the effect of one cause alone, without the leak.
  absl::Status SetNoisy() {
    if (!block_.table.empty() || !block_.default_row.empty())
      return source_.Error(family_.at, family_.what, "a noisy-MAX node has only labelled rows");
    BRACKET_ASSIGN_OR_RETURN(const int64_t rows, builder_.ReserveNoisy(family_));
    std::vector<int64_t> starts = {0};  // of each parent's rows, and last the leak's
    for (const int parent : family_.parents) {
      slots_.emplace_back(starts.back(), kAbsentCause);
      starts.push_back(starts.back() + model_.domains[parent]);
    }
    for (size_t listed = 0; listed < block_.row_places.size(); ++listed) {
      const std::span<const int> states = StatesOf(listed);
      const auto present = [](int state) { return state != 0; };
      if (std::count_if(states.begin(), states.end(), present) > 1)
        return RowError(listed, " has several causes, which a noisy-MAX node does not list");
      const size_t cause = std::find_if(states.begin(), states.end(), present) - states.begin();
      slots_.emplace_back(starts[cause] + (cause < states.size() ? states[cause] : 0), listed);
    }
    BRACKET_ASSIGN_OR_RETURN(const int64_t gap, SortSlots());
    if (gap < rows) {
      Assignment states(family_.parents.size());
      const size_t cause = std::upper_bound(starts.begin(), starts.end(), gap) - starts.begin() - 1;
      if (cause < states.size()) states[cause] = static_cast<int>(gap - starts[cause]);
      return Missing(states);
    }
    std::vector<double> entries(rows * family_.states, kLogZero);
    for (const int64_t start : starts) entries[start * family_.states] = 0;
    CopyRows(entries);
    return builder_.SetNoisy(family_, entries, /*first_is_strongest=*/false);
  }

 private:
  static constexpr size_t kAbsentCause = -1;  // a slot that the file does not list

  std::span<const int> StatesOf(size_t listed) const {
    const size_t count = family_.parents.size();
    return std::span(block_.row_states).subspan(listed * count, count);
  }

  absl::Status RowError(size_t listed, const char* fault) const {
    return source_.Error(block_.row_places[listed], family_.what,
                         RowLabel(model_, family_.parents, StatesOf(listed)) + fault);
  }

  absl::Status Missing(const Assignment& states) const {
    return source_.Error(family_.at, family_.what,
                         RowLabel(model_, family_.parents, states) + " is missing");
  }

  // Returns the first row that no slot fills.
  absl::StatusOr<int64_t> SortSlots() {
    std::sort(slots_.begin(), slots_.end());
    int64_t gap = 0;
    for (size_t i = 0; i < slots_.size(); ++i) {
      if (i > 0 && slots_[i].first == slots_[i - 1].first)
        return RowError(slots_[i].second, " is given twice");
      if (slots_[i].first == gap) ++gap;
    }
    return gap;
  }

  void CopyRows(std::vector<double>& entries) const {
    for (const auto& [row, listed] : slots_) {
      if (listed == kAbsentCause) continue;
      std::copy_n(&block_.row_entries[listed * family_.states], family_.states,
                  &entries[row * family_.states]);
    }
  }

  const BifBlock& block_;
  const NodeFamily& family_;
  const Source& source_;
  NetworkBuilder& builder_;
  const Model& model_;
  std::vector<std::pair<int64_t, size_t>> slots_;  // a row of the result, and the listed one for it
};

}  // namespace

absl::Status SetFromBlock(const BifBlock& block, const NodeFamily& family, const Source& source,
                          NetworkBuilder& builder) {
  BlockAssembler assembler(block, family, source, builder);
  return block.noisy && !family.parents.empty() ? assembler.SetNoisy() : assembler.SetTable();
}

}  // namespace bracket
