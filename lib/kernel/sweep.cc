#include "lib/kernel/sweep.h"

#include <algorithm>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/kernel/sweep.cc"
#include "hwy/foreach_target.h"
// The per-target headers come after foreach_target.h.
#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace bracket::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Kind = Reduction::Kind;

constexpr int kPrefetchedEntries = 256;

// The running reduction of one vector of lanes.
template <Kind kKind, class D>
struct Accumulator {
  using V = hn::Vec<D>;
  V value;  // of a power sum: the pivot, which is the term that dominates
  V sum;    // of a power sum: all terms, relative to the pivot

  HWY_INLINE void Start(V first) {
    value = first;
    sum = hn::Set(D(), 1);
  }

  HWY_INLINE void Add(V term, V inverse_weight) {
    const D d;
    if constexpr (kKind == Kind::kMax) value = hn::Max(value, term);
    if constexpr (kKind == Kind::kMin) value = hn::Min(value, term);
    if constexpr (kKind == Kind::kPowerSum) {
      // Equal terms get a lead of zero by mask, because two logs of zero subtract to NaN.
      const V lead =
          hn::IfThenZeroElse(hn::Eq(term, value), hn::Mul(hn::Sub(term, value), inverse_weight));
      const V ratio = hn::Exp(d, hn::Max(hn::Neg(hn::Abs(lead)), hn::Set(d, -100)));
      const auto leads = hn::Gt(lead, hn::Zero(d));
      sum = hn::IfThenElse(leads, hn::MulAdd(sum, ratio, hn::Set(d, 1)), hn::Add(sum, ratio));
      value = hn::IfThenElse(leads, term, value);
    }
  }

  HWY_INLINE V Finish(V weight) const {
    if constexpr (kKind == Kind::kPowerSum) return hn::MulAdd(weight, hn::Log(D(), sum), value);
    return value;
  }
};

// Reads `kCount` vectors of one row of an operand, from lane `lane`, which starts vector `vector`.
template <int kCount, class D>
HWY_INLINE void Read(D d, const Sweep& sweep, int operand, const double* table, int row, int lane,
                     int vector, hn::Vec<D> (&read)[kCount]) {
  constexpr int kWidth = hn::MaxLanes(D());
  const int64_t* offsets = sweep.offsets.data() + operand * (sweep.lanes + sweep.rows);
  table += offsets[sweep.lanes + row];
  if constexpr (kWidth == 1) {
    for (int i = 0; i < kCount; ++i) read[i] = hn::Set(d, table[offsets[lane + i]]);
  } else {
    const Sweep::Operand how = sweep.operands[operand];
    if (how.access == Sweep::Access::kContiguous) {
      for (int i = 0; i < kCount; ++i) read[i] = hn::LoadU(d, table + lane + i * kWidth);
    } else if (how.access == Sweep::Access::kWindow) {
      const hn::Repartition<int32_t, D> halves;
      const int32_t* window = sweep.windows.data() + how.windows + vector * (2 * kWidth + 1);
      // Overlapping loads hide the stream from the hardware's prefetcher.
      __builtin_prefetch(table + window[0] + kPrefetchedEntries);
      for (int i = 0; i < kCount; ++i, window += 2 * kWidth + 1) {
        const auto loaded = hn::BitCast(halves, hn::LoadU(d, table + window[0]));
        read[i] =
            hn::BitCast(d, hn::TableLookupLanes(loaded, hn::SetTableIndices(halves, window + 1)));
      }
    } else if (how.access == Sweep::Access::kConstant) {
      for (int i = 0; i < kCount; ++i) read[i] = hn::Set(d, *table);
    } else {
      const hn::RebindToSigned<D> indices;
      for (int i = 0; i < kCount; ++i) {
        read[i] = hn::GatherIndex(d, table, hn::LoadU(indices, offsets + lane + i * kWidth));
      }
    }
  }
}

template <int kCount, class D>
HWY_INLINE void CombineRow(D d, const Sweep& sweep, const double* const* tables, int row, int lane,
                           int vector, hn::Vec<D> (&terms)[kCount]) {
  Read(d, sweep, 0, tables[0], row, lane, vector, terms);
  for (int operand = 1; operand < sweep.operand_count; ++operand) {
    hn::Vec<D> read[kCount];
    Read(d, sweep, operand, tables[operand], row, lane, vector, read);
    for (int i = 0; i < kCount; ++i) terms[i] = hn::Add(terms[i], read[i]);
  }
}

// Writes `kCount` vectors of output. The joint table exists only in registers.
template <Kind kKind, int kCount, class D>
HWY_INLINE void ReduceVectors(D d, const Sweep& sweep, double weight, const double* const* tables,
                              int lane, int vector, double* HWY_RESTRICT output) {
  hn::Vec<D> terms[kCount];
  Accumulator<kKind, D> accumulators[kCount];
  CombineRow(d, sweep, tables, 0, lane, vector, terms);
  for (int i = 0; i < kCount; ++i) accumulators[i].Start(terms[i]);
  const auto inverse_weight = hn::Set(d, kKind == Kind::kPowerSum ? 1 / weight : 0);
  for (int row = 1; row < sweep.rows; ++row) {
    CombineRow(d, sweep, tables, row, lane, vector, terms);
    for (int i = 0; i < kCount; ++i) accumulators[i].Add(terms[i], inverse_weight);
  }
  for (int i = 0; i < kCount; ++i) {
    const auto result = accumulators[i].Finish(hn::Set(d, weight));
    double* const to = output + lane + i * hn::MaxLanes(d);
    if (kCount > 2 && i % 2 == 0) __builtin_prefetch(to + kPrefetchedEntries, 1);
    hn::StoreU(result, d, to);
  }
}

template <Kind kKind, class D>
HWY_NOINLINE void ReduceLanes(D d, const Sweep& sweep, double weight, const double* const* tables,
                              double* HWY_RESTRICT output) {
  constexpr int kWidth = hn::MaxLanes(D());
  constexpr int kGroup = kWidth == 1 ? 2 : 4;  // vectors that share the cost of choosing an access
  int vector = 0;
  for (; (vector + kGroup) * kWidth <= sweep.lanes; vector += kGroup) {
    ReduceVectors<kKind, kGroup>(d, sweep, weight, tables, vector * kWidth, vector, output);
  }
  // The last vector overlaps the one before it, so nothing is read or written out of bounds.
  for (; vector * kWidth < sweep.lanes; ++vector) {
    const int lane = std::min(vector * kWidth, sweep.lanes - kWidth);
    ReduceVectors<kKind, 1>(d, sweep, weight, tables, lane, vector, output);
  }
}

template <Kind kKind>
void RunKind(const Sweep& sweep, double weight, const double* const* tables, double* output) {
  const hn::ScalableTag<double> full;
  if (sweep.width == hn::MaxLanes(full)) {
    return ReduceLanes<kKind>(full, sweep, weight, tables, output);
  }
  return ReduceLanes<kKind>(hn::CappedTag<double, 1>(), sweep, weight, tables, output);
}

void RunSweep(const Sweep& sweep, Reduction reduction, const double* const* tables,
              double* output) {
  // Over one row, all reductions are the same.
  if (reduction.kind == Kind::kMax || sweep.rows == 1) {
    return RunKind<Kind::kMax>(sweep, 0, tables, output);
  }
  if (reduction.kind == Kind::kMin) return RunKind<Kind::kMin>(sweep, 0, tables, output);
  return RunKind<Kind::kPowerSum>(sweep, reduction.weight, tables, output);
}

int VectorWidth() { return hn::MaxLanes(hn::ScalableTag<double>()); }

}  // namespace bracket::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bracket {

HWY_EXPORT(RunSweep);
HWY_EXPORT(VectorWidth);

Sweep::Sweep(int operand_count, int lanes, int rows, std::vector<int64_t> all_offsets)
    : operand_count(operand_count), lanes(lanes), rows(rows), offsets(std::move(all_offsets)) {
  constexpr int kLeastVectorWork = 32;  // below this, planning costs more than vectors save
  const int vector_width = HWY_DYNAMIC_DISPATCH(VectorWidth)();
  if (vector_width == 1 || lanes < vector_width || int64_t{lanes} * rows < kLeastVectorWork) return;

  width = vector_width;
  operands.reserve(operand_count);
  for (int operand = 0; operand < operand_count; ++operand) {
    const std::span<const int64_t> lane_offsets(offsets.data() + operand * (lanes + rows), lanes);
    bool contiguous = true;
    bool constant = true;
    for (int lane = 0; lane < lanes; ++lane) {
      contiguous &= lane_offsets[lane] == lane;
      constant &= lane_offsets[lane] == 0;
    }
    const int start = static_cast<int>(windows.size());
    operands.push_back({contiguous                 ? Access::kContiguous
                        : constant                 ? Access::kConstant
                        : AddWindows(lane_offsets) ? Access::kWindow
                                                   : Access::kGather,
                        start});
  }
}

bool Sweep::AddWindows(std::span<const int64_t> lane_offsets) {
  // Windows stay within the entries that the lanes span, which are known to exist.
  const int64_t last_start =
      *std::max_element(lane_offsets.begin(), lane_offsets.end()) + 1 - width;
  if (last_start < 0 || last_start > std::numeric_limits<int32_t>::max()) return false;
  const size_t before = windows.size();
  windows.resize(before + static_cast<size_t>((lanes + width - 1) / width) * (2 * width + 1));
  int32_t* next = windows.data() + before;
  for (int lane = 0; lane < lanes; lane += width) {
    const auto wanted = lane_offsets.subspan(std::min(lane, lanes - width), width);
    const int64_t start = std::min(last_start, *std::min_element(wanted.begin(), wanted.end()));
    *next++ = static_cast<int32_t>(start);
    for (const int64_t offset : wanted) {
      if (offset - start >= width) {
        windows.resize(before);
        return false;
      }
      *next++ = static_cast<int32_t>(2 * (offset - start));
      *next++ = static_cast<int32_t>(2 * (offset - start) + 1);
    }
  }
  return true;
}

void Sweep::Run(Reduction reduction, const double* const* tables, double* output) const {
  HWY_DYNAMIC_DISPATCH(RunSweep)(*this, reduction, tables, output);
}

}  // namespace bracket
#endif
