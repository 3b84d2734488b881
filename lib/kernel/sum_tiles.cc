#include "lib/kernel/sum_tiles.h"

#include "lib/kernel/log_sum.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/kernel/sum_tiles.cc"
#include "hwy/foreach_target.h"
// The per-target headers come after foreach_target.h.
#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace bracket::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Lanes = SumTiles::Lanes;

template <Lanes kLanes>
using Tag =
    std::conditional_t<kLanes == Lanes::kNone, hn::CappedTag<double, 1>, hn::ScalableTag<double>>;

template <Lanes kLanes>
HWY_INLINE auto ReadY(const double* y) {
  const Tag<kLanes> d;
  if constexpr (kLanes == Lanes::kXAndOut) return hn::Set(d, *y);
  return hn::LoadU(d, y);
}

template <Lanes kLanes, bool kRowsMoveY, int kRows, int kColumns>
HWY_INLINE void Tile(const Offsets* rows, const Offsets* columns, std::span<const Offsets> terms,
                     bool add, const double* x, const double* y, double* out) {
  const Tag<kLanes> d;
  // NOLINTNEXTLINE(bugprone-branch-clone): the two are equal only in some instances.
  constexpr int kYs = kRowsMoveY ? kRows : kColumns;
  const double* xs[kRows];
  const double* ys[kYs];
  hn::Vec<decltype(d)> sums[kRows * kColumns];
  for (int r = 0; r < kRows; ++r) xs[r] = x + rows[r].x;
  for (int i = 0; i < kYs; ++i) ys[i] = y + (kRowsMoveY ? rows : columns)[i].y;
  for (auto& sum : sums) sum = hn::Zero(d);
  for (const Offsets& term : terms) {
    hn::Vec<decltype(d)> right[kYs];
    for (int i = 0; i < kYs; ++i) right[i] = ReadY<kLanes>(ys[i] + term.y);
    for (int r = 0; r < kRows; ++r) {
      const auto left = hn::LoadU(d, xs[r] + term.x);
      for (int c = 0; c < kColumns; ++c) {
        sums[c * kRows + r] = hn::MulAdd(left, right[kRowsMoveY ? r : c], sums[c * kRows + r]);
      }
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < kRows * kColumns; ++i) {
    double* const target = out + columns[i / kRows].out + rows[i % kRows].out;
    if constexpr (kLanes == Lanes::kXAndY) {
      *target = hn::GetLane(hn::SumOfLanes(d, sums[i])) + (add ? *target : 0);
    } else {
      hn::StoreU(add ? hn::Add(sums[i], hn::LoadU(d, target)) : sums[i], d, target);
    }
  }
}

template <Lanes kLanes, bool kRowsMoveY, int kRows>
HWY_INLINE void TileRow(const Offsets* rows, std::span<const Offsets> columns,
                        std::span<const Offsets> terms, bool add, const double* x, const double* y,
                        double* out) {
  size_t c = 0;
  if constexpr (!kRowsMoveY) {
    for (; c + 2 <= columns.size(); c += 2) {
      Tile<kLanes, false, kRows, 2>(rows, &columns[c], terms, add, x, y, out);
    }
  }
  if (c < columns.size())
    Tile<kLanes, kRowsMoveY, kRows, 1>(rows, &columns[c], terms, add, x, y, out);
}

// `tiles` is a copy, which stores cannot alias.
template <Lanes kLanes, bool kRowsMoveY>
HWY_NOINLINE void SumProducts(SumTiles tiles, bool add, const double* x, const double* y,
                              double* out) {
  for (const Offsets at : tiles.batches) {
    size_t r = 0;
    for (; r + 4 <= tiles.rows.size(); r += 4) {
      TileRow<kLanes, kRowsMoveY, 4>(&tiles.rows[r], tiles.columns, tiles.terms, add, x + at.x,
                                     y + at.y, out + at.out);
    }
    for (; r < tiles.rows.size(); ++r) {
      TileRow<kLanes, kRowsMoveY, 1>(&tiles.rows[r], tiles.columns, tiles.terms, add, x + at.x,
                                     y + at.y, out + at.out);
    }
  }
}

template <Lanes kLanes>
HWY_INLINE void SumOneInLogs(std::span<const Offsets> terms, bool add, const double* x,
                             const double* y, double* out) {
  const Tag<kLanes> d;
  const auto zero = hn::Set(d, kLogZero);
  const auto before = add && kLanes != Lanes::kXAndY ? hn::LoadU(d, out) : zero;
  auto top = before;
  for (const Offsets& term : terms) {
    top = hn::Max(top, hn::Add(hn::LoadU(d, x + term.x), ReadY<kLanes>(y + term.y)));
  }
  const auto pivot = hn::IfThenZeroElse(hn::Eq(top, zero), top);
  const auto floor = hn::Set(d, -100);
  auto sum = hn::Exp(d, hn::Max(hn::Sub(before, pivot), floor));
  for (const Offsets& term : terms) {
    const auto product = hn::Add(hn::LoadU(d, x + term.x), ReadY<kLanes>(y + term.y));
    sum = hn::Add(sum, hn::Exp(d, hn::Max(hn::Sub(product, pivot), floor)));
  }
  const auto result = hn::Add(top, hn::Log(d, sum));
  if constexpr (kLanes == Lanes::kXAndY) {
    double lanes[hn::MaxLanes(d)];
    hn::StoreU(result, d, lanes);
    *out = LogAdd(LogsToDistribution(lanes), add ? *out : kLogZero);
  } else {
    hn::StoreU(result, d, out);
  }
}

template <Lanes kLanes>
void RunLanes(const SumTiles& tiles, bool logs, bool add, const double* x, const double* y,
              double* out) {
  if (!logs && tiles.rows_move_y) return SumProducts<kLanes, true>(tiles, add, x, y, out);
  if (!logs) return SumProducts<kLanes, false>(tiles, add, x, y, out);
  for (const Offsets& at : tiles.batches) {
    for (const Offsets& row : tiles.rows) {
      for (const Offsets& column : tiles.columns) {
        SumOneInLogs<kLanes>(tiles.terms, add, x + at.x + row.x, y + at.y + row.y + column.y,
                             out + at.out + row.out + column.out);
      }
    }
  }
}

void RunTiles(const SumTiles& tiles, bool logs, bool add, const double* x, const double* y,
              double* out) {
  const auto run = tiles.lanes == Lanes::kNone      ? RunLanes<Lanes::kNone>
                   : tiles.lanes == Lanes::kAll     ? RunLanes<Lanes::kAll>
                   : tiles.lanes == Lanes::kXAndOut ? RunLanes<Lanes::kXAndOut>
                                                    : RunLanes<Lanes::kXAndY>;
  run(tiles, logs, add, x, y, out);
}

PositiveRange MeasureRange(std::span<const double> values) {
  const hn::ScalableTag<double> d;
  const auto none = hn::Set(d, kInfinity);
  auto least = none;
  auto most = hn::Zero(d);
  size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) {
    const auto read = hn::LoadU(d, &values[i]);
    most = hn::Max(most, read);
    least = hn::Min(least, hn::IfThenElse(hn::Eq(read, hn::Zero(d)), none, read));
  }
  PositiveRange range{hn::GetLane(hn::MinOfLanes(d, least)), hn::GetLane(hn::MaxOfLanes(d, most))};
  for (; i < values.size(); ++i) {
    if (values[i] > 0) range.Include({values[i], values[i]});
  }
  return range;
}

int TileWidth() { return hn::MaxLanes(hn::ScalableTag<double>()); }

}  // namespace bracket::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bracket {

HWY_EXPORT(RunTiles);
HWY_EXPORT(MeasureRange);
HWY_EXPORT(TileWidth);

int SumTiles::Width() { return HWY_DYNAMIC_DISPATCH(TileWidth)(); }

void SumTiles::Run(bool logs, bool add, const double* x, const double* y, double* out) const {
  HWY_DYNAMIC_DISPATCH(RunTiles)(*this, logs, add, x, y, out);
}

PositiveRange RangeOf(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(MeasureRange)(values);
}

}  // namespace bracket
#endif
