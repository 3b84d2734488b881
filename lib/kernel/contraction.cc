#include "lib/kernel/contraction.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "absl/container/fixed_array.h"
#include "absl/container/inlined_vector.h"

namespace bracket {
namespace {

constexpr int kMostLanes = 512;   // lane offsets and partial results stay in the first-level cache
constexpr int kFewLanes = 16;     // fewer do not fill a group of vectors
constexpr int kMostStreams = 16;  // rows of a large table that the hardware prefetches at once
constexpr int64_t kCachedEntries = 1 << 14;
constexpr int64_t kEntriesPerPoll = 1 << 17;

struct Axis {
  int variable;
  int size;
  bool kept;
  int index;  // its column of the stride matrix
};
using Axes = absl::InlinedVector<Axis, 32>;

int64_t SizeOf(std::span<const Axis> axes) {
  int64_t size = 1;
  for (const Axis& axis : axes) size *= axis.size;
  return size;
}

// The variables of more than one state, fastest first.
Axes JointAxes(std::span<const int> domains, std::span<const Layout> inputs,
               std::span<const int> output) {
  Axes axes;
  const auto add = [&](int variable, bool kept) {
    if (domains[variable] == 1) return;
    const auto* place = std::find_if(axes.begin(), axes.end(),
                                     [&](const Axis& axis) { return axis.variable <= variable; });
    if (place == axes.end() || place->variable != variable) {
      axes.insert(place, {variable, domains[variable], kept, 0});
    }
  };
  for (size_t i = output.size(); i-- > 0;) add(output[i], true);
  for (const Layout& input : inputs) {
    for (const int variable : input.scope) add(variable, false);
  }
  for (int i = 0; i < axes.size(); ++i) axes[i].index = i;
  return axes;
}

// Writes the offset of every combination of `axes`, and returns the end of what it wrote.
int64_t* WriteOffsets(std::span<const Axis> axes, const int64_t* strides, int64_t* offsets) {
  int64_t count = 1;
  offsets[0] = 0;
  for (const Axis& axis : axes) {
    const int64_t stride = strides[axis.index];
    for (int64_t i = count; i < count * axis.size; ++i) offsets[i] = offsets[i - count] + stride;
    count *= axis.size;
  }
  return offsets + count;
}

// `strides` has a row of `columns` for each operand.
Sweep MakeSweep(std::span<const Axis> lanes, std::span<const Axis> rows, int operands,
                const int64_t* strides, size_t columns) {
  std::vector<int64_t> offsets(operands * (SizeOf(lanes) + SizeOf(rows)));
  int64_t* next = offsets.data();
  for (int operand = 0; operand < operands; ++operand, strides += columns) {
    next = WriteOffsets(rows, strides, WriteOffsets(lanes, strides, next));
  }
  return {operands, static_cast<int>(SizeOf(lanes)), static_cast<int>(SizeOf(rows)),
          std::move(offsets)};
}

// How many of the fastest axes the lanes run along.
size_t CountLaneAxes(std::span<const Axis> axes) {
  size_t count = 0;
  for (int64_t size = 1; count < axes.size(); size *= axes[count++].size) {
    if (size >= kFewLanes && size * axes[count].size > kMostLanes) break;
  }
  // An eliminated axis is cheaper as rows, unless that leaves too few lanes.
  while (count > 0 && !axes[count - 1].kept && SizeOf(axes.first(count - 1)) >= kFewLanes) {
    if (SizeOf(axes) > kCachedEntries && !axes[0].kept) break;
    --count;
  }
  return count;
}

}  // namespace

Contraction::Contraction(std::span<const int> domains, std::span<const Layout> inputs,
                         std::span<const int> output) {
  const Axes axes = JointAxes(domains, inputs, output);
  const int operands = static_cast<int>(inputs.size());
  absl::FixedArray<int64_t, 128> strides(operands * axes.size(), 0);
  for (int operand = 0; operand < operands; ++operand) {
    const Layout& input = inputs[operand];
    int64_t dense = 1;
    for (size_t i = input.scope.size(); i-- > 0; dense *= domains[input.scope[i]]) {
      for (const Axis& axis : axes) {
        if (axis.variable != input.scope[i]) continue;
        strides[operand * axes.size() + axis.index] =
            input.strides.empty() ? dense : input.strides[i];
        break;
      }
    }
  }

  const int64_t joint = SizeOf(axes);
  const bool tiny = joint <= 4 * kFewLanes;
  const size_t lane_axes = CountLaneAxes(axes);
  Axes lanes, rows, passes, blocks;
  for (const Axis& axis : axes) {
    if (tiny ? axis.kept : axis.index < lane_axes) {
      lanes.push_back(axis);
    } else if (axis.kept) {
      blocks.push_back(axis);
    } else {
      const bool fits = joint <= kCachedEntries || SizeOf(rows) * axis.size <= kMostStreams ||
                        (rows.empty() && SizeOf(lanes) * axis.size <= kEntriesPerPoll);
      (fits ? rows : passes).push_back(axis);
    }
  }
  sweep_ = MakeSweep(lanes, rows, operands, strides.data(), axes.size());
  passes_ = SizeOf(passes);
  blocks_ = SizeOf(blocks);
  for (const Axes* group : {&passes, &blocks}) {
    for (const Axis& axis : *group) {
      outer_.push_back(axis.size);
      for (int operand = 0; operand < operands; ++operand) {
        outer_.push_back(strides[operand * axes.size() + axis.index]);
      }
    }
  }

  // Partial results are dense over the lanes, and two that are merged lie side by side.
  absl::FixedArray<int64_t, 64> partial_strides(lanes.size() + 1, 1);
  Axes kept, folded;
  for (int i = 0; i < lanes.size(); ++i) {
    lanes[i].index = i;
    partial_strides[i + 1] = partial_strides[i] * lanes[i].size;
    (lanes[i].kept ? kept : folded).push_back(lanes[i]);
  }
  if (passes_ > 1) {
    const std::array pair = {Axis{0, 2, false, static_cast<int>(lanes.size())}};
    merge_ = std::make_unique<Sweep>(MakeSweep(lanes, pair, 1, partial_strides.data(), 0));
  }
  if (!folded.empty()) {
    fold_ = std::make_unique<Sweep>(MakeSweep(kept, folded, 1, partial_strides.data(), 0));
  }
}

bool Contraction::RunBlocks(Reduction reduction, const double* const* inputs, double* output,
                            int64_t begin, int64_t end, const Stop* stop) const {
  const int operands = sweep_.operand_count;
  const int lanes = sweep_.lanes;
  const size_t axis_count = outer_.size() / (operands + 1);
  absl::FixedArray<const double*, 32> table_storage(inputs, inputs + operands);
  const double** tables = table_storage.data();
  std::array<int64_t, 64> states;
  int64_t position = begin * passes_;
  for (size_t axis = 0; axis < axis_count; ++axis) {
    const int64_t* entry = &outer_[axis * (operands + 1)];
    states[axis] = position % entry[0];
    position /= entry[0];
    for (int i = 0; i < operands; ++i) tables[i] += states[axis] * entry[i + 1];
  }
  const auto advance = [&] {
    for (size_t axis = 0; axis < axis_count; ++axis) {
      const int64_t* entry = &outer_[axis * (operands + 1)];
      const int64_t step = states[axis] + 1 < entry[0] ? 1 : -states[axis];
      states[axis] += step;
      for (int i = 0; i < operands; ++i) tables[i] += step * entry[i + 1];
      if (step == 1) return;
    }
  };

  absl::FixedArray<double, size_t{4} * kMostLanes> scratch(merge_ || fold_ ? 4 * lanes : 0);
  const int block_size = fold_ ? fold_->lanes : lanes;
  int64_t unpolled = 0;
  for (int64_t block = begin; block < end; ++block) {
    double* const result = output + block * block_size;
    double* partial = scratch.data();
    for (int64_t pass = 0; pass < passes_; ++pass, advance()) {
      const bool last = pass + 1 == passes_ && !fold_;
      if (pass == 0) {
        sweep_.Run(reduction, tables, last ? result : partial);
      } else {
        sweep_.Run(reduction, tables, partial + lanes);
        double* const other = scratch.data() + (partial == scratch.data() ? 2 * lanes : 0);
        merge_->Run(reduction, &partial, last ? result : other);
        partial = other;
      }
      unpolled += int64_t{lanes} * sweep_.rows;
      if (stop != nullptr && unpolled >= kEntriesPerPoll) {
        if (stop->Reached()) return false;
        unpolled = 0;
      }
    }
    if (fold_) fold_->Run(reduction, &partial, result);
  }
  return true;
}

bool Contraction::Run(Reduction reduction, const double* const* inputs, double* output,
                      const Resources& resources) const {
  constexpr int64_t kLeastEntriesPerTask = 1 << 16;
  if (joint_size() < kLeastEntriesPerTask) {
    Run(reduction, inputs, output);
    return true;
  }
  // Few, long tasks: threads that share a huge page wait for each other's first touch.
  const int threads = resources.workers.threads();
  const int64_t tasks =
      threads == 1 ? 1
                   : std::min({blocks_, joint_size() / kLeastEntriesPerTask,
                               std::max<int64_t>(threads, joint_size() / (16 * kEntriesPerPoll))});
  std::atomic<bool> whole = true;
  resources.workers.ParallelFor(tasks, [&](int64_t task) {
    const auto edge = [&](int64_t i) { return blocks_ / tasks * i + std::min(i, blocks_ % tasks); };
    if (resources.stop.Reached() ||
        !RunBlocks(reduction, inputs, output, edge(task), edge(task + 1), &resources.stop)) {
      whole = false;
    }
  });
  return whole;
}

int64_t Contraction::Bytes() const {
  size_t bytes = sizeof(*this) + outer_.size() * sizeof(int64_t);
  for (const Sweep* sweep :
       {&sweep_, static_cast<const Sweep*>(merge_.get()), static_cast<const Sweep*>(fold_.get())}) {
    if (sweep == nullptr) continue;
    bytes += sweep->offsets.size() * sizeof(int64_t) + sweep->windows.size() * sizeof(int32_t);
  }
  return static_cast<int64_t>(bytes);
}

}  // namespace bracket
