#include "lib/kernel/pair_sum.h"

#include <algorithm>
#include <atomic>

#include "absl/container/inlined_vector.h"
#include "lib/kernel/log_sum.h"

namespace bracket {
namespace {

using Axis = PairSum::Axis;
using Axes = absl::InlinedVector<Axis, 16>;
using Lanes = SumTiles::Lanes;

// Four rows of terms stay in the first-level cache, and a block's three tables in the second.
constexpr int64_t kMostTerms = 128;
constexpr int64_t kMostColumns = 64;
constexpr int64_t kMostRows = 256;
constexpr int64_t kBlockProducts = 1 << 11;  // enough to hide the cost of moving on
constexpr int64_t kMostBlockProducts = 1 << 18;

int64_t SizeOf(const Axes& axes) {
  int64_t size = 1;
  for (const Axis& axis : axes) size *= axis.size;
  return size;
}

int64_t LeastStride(std::initializer_list<int64_t> strides) {
  int64_t least = INT64_MAX;
  for (const int64_t stride : strides) least = stride > 0 ? std::min(least, stride) : least;
  return least;
}

void Move(Offsets& at, const Offsets& stride, int64_t steps) {
  at.x += steps * stride.x;
  at.y += steps * stride.y;
  at.out += steps * stride.out;
}

// Appends the offsets of the fastest axes, up to about `limit` combinations, and returns how many.
// The other axes go to `outer`.
template <typename Key>
int Unroll(Axes& axes, int64_t limit, Key key, std::vector<Offsets>& offsets,
           std::vector<Axis>& outer) {
  std::sort(axes.begin(), axes.end(),
            [&](const Axis& a, const Axis& b) { return key(a.stride) < key(b.stride); });
  const size_t first = offsets.size();
  offsets.emplace_back();
  int64_t count = 1;
  for (Axis axis : axes) {
    int64_t part = axis.size;
    if (count * part > limit) {
      part = std::max<int64_t>(1, limit / count);
      while (axis.size % part != 0) --part;
      // A prime number of states is taken whole rather than not at all.
      if (count * part < 4 && limit >= 4 && axis.size <= 1024) part = axis.size;
      Axis rest{axis.size / part, {}};
      Move(rest.stride, axis.stride, part);
      if (rest.size > 1) outer.push_back(rest);
      limit = 0;
    }
    for (int64_t i = count; i < count * part; ++i) {
      offsets.push_back(offsets[first + i - count]);
      Move(offsets.back(), axis.stride, 1);
    }
    count *= part;
  }
  return static_cast<int>(count);
}

}  // namespace

PairSum::PairSum(std::span<const Axis> given, Axis lanes) {
  Axes axes(given.begin(), given.end());
  int64_t width = 1;
  if (lanes.size > 1) {
    width = SumTiles::Width();
    lanes_ = lanes.stride.out == 0                  ? Lanes::kXAndY
             : lanes.stride.x + lanes.stride.y == 2 ? Lanes::kAll
                                                    : Lanes::kXAndOut;
    axes.push_back({lanes.size / width, {}});
    Move(axes.back().stride, lanes.stride, width);
    if (lanes_ == Lanes::kXAndY) terms_ = static_cast<double>(width);
    if (lanes_ != Lanes::kXAndY) out_extent_ = width;
  }
  Offsets sizes{1, 1, 1};
  for (const Axis& axis : axes) {
    if (axis.stride.x != 0) sizes.x *= axis.size;
    if (axis.stride.y != 0) sizes.y *= axis.size;
    if (axis.stride.out != 0) sizes.out *= axis.size;
    if (axis.stride.out == 0) terms_ *= static_cast<double>(axis.size);
    out_extent_ += (axis.size - 1) * axis.stride.out;
  }
  swapped_ = lanes_ == Lanes::kXAndOut ? lanes.stride.x == 0 : sizes.y > sizes.x;
  if (swapped_) std::swap(sizes.x, sizes.y);

  Axes terms, columns, rows, batches;
  for (Axis axis : axes) {
    if (swapped_) std::swap(axis.stride.x, axis.stride.y);
    if (axis.size == 1) continue;
    const Offsets& stride = axis.stride;
    (stride.out == 0 ? terms
     : stride.y == 0 ? rows
     : stride.x == 0 ? columns
                     : batches)
        .push_back(axis);
  }
  // With too few rows to share loads of y, a tile takes any four outputs.
  rows_move_y_ = SizeOf(rows) < 4;
  if (rows_move_y_) {
    for (Axes* group : {&columns, &batches}) {
      rows.insert(rows.end(), group->begin(), group->end());
      group->clear();
    }
  }

  // Strides in a table that stays in cache do not matter, unless all three do.
  const int64_t large = std::min<int64_t>(1024, std::max({sizes.x, sizes.y, sizes.out}));
  const auto nearest = [&](const Offsets& stride) {
    return LeastStride({sizes.x >= large ? stride.x : 0, sizes.y >= large ? stride.y : 0,
                        sizes.out >= large ? stride.out : 0});
  };
  offsets_.reserve(std::min(SizeOf(terms), kMostTerms) + std::min(SizeOf(columns), kMostColumns) +
                   std::min(SizeOf(rows), kMostRows) + 1);
  counts_[0] = Unroll(terms, kMostTerms, nearest, offsets_, outer_);
  const size_t summed_axes = outer_.size();
  counts_[1] = Unroll(columns, kMostColumns, nearest, offsets_, outer_);
  block_work_ = int64_t{counts_[0]} * counts_[1];
  counts_[2] = Unroll(rows, std::clamp<int64_t>(kMostBlockProducts / block_work_, 4, kMostRows),
                      nearest, offsets_, outer_);
  block_work_ *= counts_[2];
  counts_[3] = Unroll(batches, std::clamp<int64_t>(kBlockProducts / block_work_, 2, kMostRows),
                      nearest, offsets_, outer_);
  block_work_ *= counts_[3] * width;

  // The largest table is visited in order.
  const auto pace = sizes.out > std::max(sizes.x, sizes.y) ? &Offsets::out
                    : sizes.x >= sizes.y                   ? &Offsets::x
                                                           : &Offsets::y;
  std::sort(outer_.begin() + summed_axes, outer_.end(),
            [&](const Axis& a, const Axis& b) { return a.stride.*pace < b.stride.*pace; });
  for (size_t i = 0; i < outer_.size(); ++i) {
    blocks_ *= outer_[i].size;
    if (i < summed_axes) passes_ = blocks_;
  }
}

bool PairSum::RunBlocks(bool logs, bool add_first, const double* x, const double* y, double* out,
                        int64_t begin, int64_t end, const Stop& stop) const {
  constexpr int64_t kWorkPerPoll = 1 << 18;
  SumTiles tiles{lanes_, rows_move_y_};
  tiles.terms = std::span(offsets_).first(counts_[0]);
  tiles.columns = {tiles.terms.data() + counts_[0], static_cast<size_t>(counts_[1])};
  tiles.rows = {tiles.columns.data() + counts_[1], static_cast<size_t>(counts_[2])};
  tiles.batches = std::span(offsets_).last(counts_[3]);

  std::array<int64_t, 64> states;
  Offsets at;
  int64_t position = begin;
  for (size_t i = 0; i < outer_.size(); position /= outer_[i++].size) {
    states[i] = position % outer_[i].size;
    Move(at, outer_[i].stride, states[i]);
  }
  int64_t unpolled = 0;
  for (int64_t block = begin; block < end; ++block) {
    tiles.Run(logs, add_first || block % passes_ != 0, x + at.x, y + at.y, out + at.out);
    for (size_t i = 0; i < outer_.size(); ++i) {
      const int64_t step = states[i] + 1 < outer_[i].size ? 1 : -states[i];
      states[i] += step;
      Move(at, outer_[i].stride, step);
      if (step == 1) break;
    }
    if ((unpolled += block_work_) >= kWorkPerPoll) {
      if (stop.Reached()) return false;
      unpolled = 0;
    }
  }
  return true;
}

bool PairSum::Run(bool logs, const double* x, const double* y, double* out,
                  const Resources& resources) const {
  constexpr int64_t kLeastWorkPerTask = 1 << 16;
  constexpr int64_t kMostPrivateEntries = 1 << 14;
  if (swapped_) std::swap(x, y);
  const int64_t threads = std::min<int64_t>(
      {resources.workers.threads(), blocks_, blocks_ * block_work_ / kLeastWorkPerTask});
  if (threads <= 1) return RunBlocks(logs, false, x, y, out, 0, blocks_, resources.stop);

  // Threads divide the output, or where that is small the terms, and then each has its own copy.
  const int64_t out_blocks = blocks_ / passes_;
  const bool by_terms =
      out_blocks < 4 * threads && passes_ > out_blocks && out_extent_ <= kMostPrivateEntries;
  const int64_t units = by_terms ? blocks_ : out_blocks;
  const int64_t unit = by_terms ? 1 : passes_;
  const int64_t tasks = std::min(units, threads);
  const double zero = logs ? kLogZero : 0;
  std::vector<double> copies(by_terms ? tasks * out_extent_ : 0, zero);
  std::atomic<bool> finished = true;
  resources.workers.ParallelFor(tasks, [&](int64_t task) {
    const auto edge = [&](int64_t i) {
      return (units / tasks * i + std::min(i, units % tasks)) * unit;
    };
    double* const target = by_terms ? &copies[task * out_extent_] : out;
    if (!RunBlocks(logs, by_terms, x, y, target, edge(task), edge(task + 1), resources.stop)) {
      finished = false;
    }
  });
  if (by_terms) std::fill_n(out, out_extent_, zero);
  for (size_t first = 0; first < copies.size(); first += out_extent_) {
    for (int64_t i = 0; i < out_extent_; ++i) {
      out[i] = logs ? LogAdd(out[i], copies[first + i]) : out[i] + copies[first + i];
    }
  }
  return finished;
}

int64_t PairSum::Bytes() const {
  return static_cast<int64_t>(sizeof(*this) + 32 + offsets_.capacity() * sizeof(Offsets) +
                              outer_.capacity() * sizeof(Axis));
}

}  // namespace bracket
