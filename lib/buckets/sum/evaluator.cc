#include "lib/buckets/sum/evaluator.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>
#include <utility>

#include "lib/kernel/log_sum.h"

namespace bracket {
namespace {

constexpr double kMostBits = 1000;  // either side of 1; a double has 1022

constexpr double kNegligibleBits = -60;

// log2(2^a + 2^b), or up to a bit more where one of them hardly counts.
double SumOfPowers(double a, double b) {
  if (a < b) std::swap(a, b);
  return b == kLogZero ? a : a + std::min(1.0, std::exp2(b - a + 1));
}

// Calls `visit` on pieces of a table, on idle threads too. False if stopped first.
template <typename Visit>
bool ForPieces(std::span<double> values, const Resources& resources, Visit visit) {
  constexpr size_t kPiece = 1 << 18;
  if (values.size() <= kPiece) {
    visit(values);
    return true;
  }
  resources.workers.ParallelFor((values.size() + kPiece - 1) / kPiece, [&](size_t piece) {
    if (resources.stop.Reached()) return;
    visit(values.subspan(piece * kPiece, std::min(kPiece, values.size() - piece * kPiece)));
  });
  return !resources.stop.Reached();
}

}  // namespace

void PartialSum::Include(const PartialSum& other) {
  if (other.log_total == kLogZero) return;
  if (log_total == kLogZero) {
    *this = other;
    return;
  }
  const double share = 1 / (1 + std::exp(log_total - other.log_total));
  const double own_share = 1 / (1 + std::exp(other.log_total - log_total));
  for (size_t variable = 0; variable < marginals.size(); ++variable) {
    for (size_t state = 0; state < marginals[variable].size(); ++state) {
      double& probability = marginals[variable][state];
      probability = own_share * probability + share * other.marginals[variable][state];
    }
  }
  log_total = LogAdd(log_total, other.log_total);
}

// One run, in plain values or in logs.
class SumEvaluator::Pass {
 public:
  Pass(const SumEvaluator& owner, bool logs, std::span<const int> assignment, double* arena,
       const Resources& resources)
      : owner_(owner),
        graph_(owner.graph_),
        program_(owner.program_),
        logs_(logs),
        one_(logs ? 0 : 1),
        fixed_(graph_.domains.size(), -1),
        arena_(arena),
        resources_(resources) {
    for (const int variable : program_.sliced) fixed_[variable] = assignment[variable];
    tables_.reserve(graph_.factors.size() + 1 + program_.steps.size());
    const double* plain = owner.plain_.data();
    for (const Factor& factor : graph_.factors) {
      int64_t offset = 0;
      for (const int variable : factor.scope) {
        offset = offset * graph_.domains[variable] + std::max(0, fixed_[variable]);
      }
      const double half_range = owner.half_ranges_[tables_.size()];
      tables_.push_back(
          {(logs ? factor.log_values.data() : plain) + offset, {}, 0, -half_range, half_range});
      plain += factor.log_values.size();
    }
    tables_.push_back({&one_});
  }

  // Empty if stopped, or if the plain values' range does not suffice.
  std::optional<PartialSum> Run(Distributions* beliefs) {
    PartialSum sum;
    auto derivative = program_.derivatives.begin();
    for (int step = 0; step < program_.steps.size(); ++step) {
      if ((step % 16 == 0 && resources_.stop.Reached()) || !RunStep(step)) return std::nullopt;
      const Table& result = tables_.back();
      if (step == program_.total_step) {
        if (!logs_ && result.error > std::log2(*result.values) + kNegligibleBits)
          return std::nullopt;
        log_stored_total_ = std::log2(*result.values) + result.scale;
        sum.log_total = logs_ ? graph_.log_constant + *result.values
                              : owner_.log_divisor_ + std::log(*result.values) +
                                    result.scale * std::numbers::ln2;
        if (sum.log_total == kLogZero) return sum;
        if (!program_.derivatives.empty()) StartMarginals(sum);
      }
      if (derivative != program_.derivatives.end() && derivative->table + 1 == tables_.size()) {
        const double error = result.scale + result.error + tables_[derivative->factor].most +
                             std::log2(result.owned.size());
        if (!logs_ && error > log_stored_total_ + kNegligibleBits) return std::nullopt;
        ReadMarginals(*derivative, sum);
        if (beliefs != nullptr)
          (*beliefs)[derivative->factor].assign(result.owned.begin(), result.owned.end());
        ++derivative;
      }
    }
    return sum;
  }

 private:
  struct Table {
    const double* values;
    std::span<double> owned = {};  // empty for a factor, which is centred already
    // In bits: the true entries are 2^scale times the stored ones, whose positive ones lie between
    // 2^least and 2^most, and which underflow has changed by at most 2^error.
    double scale = 0;
    double least = 0;
    double most = 0;
    double error = kLogZero;
    bool measured = false;

    double middle() const { return (least + most) / 2; }
  };

  // Replaces a table's forecast range by its true one.
  bool Measure(Table& table) const {
    if (table.owned.empty() || std::exchange(table.measured, true)) return true;
    std::mutex mutex;
    PositiveRange range;
    const bool finished = ForPieces(table.owned, resources_, [&](std::span<double> piece) {
      const PositiveRange part = RangeOf(piece);
      const std::lock_guard lock(mutex);
      range.Include(part);
    });
    table.least = range.most > 0 ? std::log2(range.least) : 0;
    table.most = range.most > 0 ? std::log2(range.most) : 0;
    return finished;
  }

  // Divides the stored entries by about 2^bits, or as nearly as cannot overflow.
  bool Rescale(Table& table, double bits) const {
    bits = std::clamp(std::round(std::max(bits, table.most - kMostBits)), -kMostBits, kMostBits);
    if (table.owned.empty() || bits == 0) return true;
    table.scale += bits;
    table.least -= bits;
    table.most -= bits;
    table.error -= bits;
    if (table.least < -kMostBits) table.error = SumOfPowers(table.error, -kMostBits);
    const double multiplier = std::exp2(-bits);
    return ForPieces(table.owned, resources_, [&](std::span<double> piece) {
      for (double& value : piece) value *= multiplier;
    });
  }

  // Makes sure, the cheapest way first, that no sum of products of these can overflow, and that as
  // few as possible underflow.
  bool MakeSafe(Table& x, Table& y, double term_bits) const {
    constexpr double kHigh = 400;
    Table& small = x.owned.size() < y.owned.size() ? x : y;
    Table& large = &small == &x ? y : x;
    const auto overflows = [&] { return x.most + y.most + term_bits > kMostBits; };
    const auto safe = [&] { return x.least + y.least >= -kMostBits && !overflows(); };
    for (Table* table : {&small, &large}) {
      if (safe()) return true;
      if (!Measure(*table)) return false;
    }
    const bool fits = x.most - x.least + y.most - y.least + 2 * term_bits + 2 < 2 * kMostBits;
    for (Table* table : {&small, &large}) {
      if (safe() || (!fits && !overflows() && x.most + y.most > 0)) return true;
      if (!Rescale(*table, fits ? table->middle() : table->most - kHigh)) return false;
    }
    return !overflows();
  }

  bool RunStep(int index) {
    const SumProgram::Step& step = program_.steps[index];
    const PairSum& kernel = program_.kernels[step.kernel];
    const Lifetime& place = program_.results[index];
    const std::span<double> out(arena_ + place.offset, place.entries);
    Table& x = tables_[step.x];
    Table& y = tables_[step.y];
    const double term_bits = std::log2(kernel.terms());
    if (!logs_ && !MakeSafe(x, y, term_bits)) return false;
    const auto clear = [&](std::span<double> piece) {
      std::fill(piece.begin(), piece.end(), logs_ ? kLogZero : 0);
    };
    if (step.clear && !ForPieces(out, resources_, clear)) return false;
    if (!kernel.Run(logs_, x.values, y.values, out.data(), resources_)) return false;

    Table result{out.data(), out, x.scale + y.scale, x.least + y.least,
                 x.most + y.most + term_bits};
    if (!logs_) {
      result.error = term_bits + SumOfPowers(SumOfPowers(x.error + SumOfPowers(y.most, y.error),
                                                         y.error + x.most),
                                             result.least < -kMostBits ? -kMostBits : kLogZero);
      // Small tables are kept exact and central, so that large ones rarely need either.
      constexpr int64_t kSmall = 1 << 10;
      if (place.entries <= kSmall && std::max(-result.least, result.most) > 32) {
        Measure(result);
        Rescale(result, result.middle());
      }
    }
    tables_.push_back(result);
    return true;
  }

  void StartMarginals(PartialSum& sum) const {
    sum.marginals.resize(graph_.domains.size());
    for (int variable = 0; variable < graph_.variable_count(); ++variable) {
      sum.marginals[variable].resize(graph_.domains[variable]);
      if (fixed_[variable] >= 0) sum.marginals[variable][fixed_[variable]] = 1;
    }
  }

  // A factor times its derivative is the joint marginal of its variables.
  void ReadMarginals(const SumProgram::Derivative& derivative, PartialSum& sum) {
    const Factor& factor = graph_.factors[derivative.factor];
    const std::span<double> belief = tables_.back().owned;
    for (size_t entry = 0; entry < belief.size(); ++entry) {
      int64_t offset = 0, stride = 1;
      size_t rest = entry;
      for (size_t i = factor.scope.size(); i-- > 0;) {
        const int variable = factor.scope[i];
        const int states = graph_.domains[variable];
        offset +=
            stride * static_cast<int64_t>(fixed_[variable] >= 0 ? fixed_[variable] : rest % states);
        if (fixed_[variable] < 0) rest /= states;
        stride *= states;
      }
      belief[entry] = (logs_ ? belief[entry] : std::log(belief[entry])) + factor.log_values[offset];
    }
    LogsToDistribution(belief);
    for (const int variable : derivative.variables) {
      size_t inner = 1;
      for (const int other : factor.scope) {
        if (other > variable && fixed_[other] < 0) inner *= graph_.domains[other];
      }
      std::vector<double>& marginal = sum.marginals[variable];
      for (size_t entry = 0; entry < belief.size(); ++entry) {
        marginal[entry / inner % marginal.size()] += belief[entry];
      }
    }
  }

  const SumEvaluator& owner_;
  const FactorGraph& graph_;
  const SumProgram& program_;
  const bool logs_;
  const double one_;
  Assignment fixed_;  // -1 if not sliced
  double* const arena_;
  const Resources& resources_;
  std::vector<Table> tables_;
  double log_stored_total_ = 0;  // in bits, before the factors' divisor
};

SumEvaluator::SumEvaluator(const FactorGraph& graph, const SumProgram& program)
    : graph_(graph), program_(program) {
  long double divisor = graph.log_constant;
  plain_.reserve(graph.Entries());
  for (const Factor& factor : graph.factors) {
    double least = kInfinity, most = kLogZero;
    for (const double value : factor.log_values) {
      if (value != kLogZero) least = std::min(least, value);
      most = std::max(most, value);
    }
    if (most == kLogZero) least = most = 0;
    const double middle = least / 2 + most / 2;
    divisor += middle;
    half_ranges_.push_back((most - middle) / std::numbers::ln2);
    if (half_ranges_.back() > kMostBits) in_logs_ = true;
    for (const double value : factor.log_values) plain_.push_back(std::exp(value - middle));
  }
  log_divisor_ = static_cast<double>(divisor);
}

std::optional<PartialSum> SumEvaluator::Run(std::span<const int> assignment, double* arena,
                                            const Resources& resources,
                                            Distributions* beliefs) const {
  if (beliefs != nullptr) beliefs->resize(graph_.factors.size());
  if (!in_logs_) {
    std::optional<PartialSum> sum = Pass(*this, false, assignment, arena, resources).Run(beliefs);
    if (sum || resources.stop.Reached()) return sum;
    in_logs_ = true;
  }
  return Pass(*this, true, assignment, arena, resources).Run(beliefs);
}

}  // namespace bracket
