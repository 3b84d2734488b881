#include "lib/buckets/sum/mean_field.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "lib/buckets/sum/anneal.h"
#include "lib/buckets/sum/evaluator.h"
#include "lib/order/order_search.h"

namespace bracket {
namespace {

// The variables that one factor has in one block.
struct Part {
  int block;
  int local;  // among the block's factors
};

struct Block {
  std::vector<int> variables;  // ascending
  std::vector<int> sources;    // the factors that touch it
  FactorGraph graph;           // their expected logs, given the other blocks
  SumProgram program;
  Distributions beliefs;  // of each of those
  double entropy = 0;
  Reservation reservation;
};

// The expectation of a table of logs, in which a zero that has no weight counts for nothing.
double Expectation(std::span<const double> logs, std::span<const double> weights) {
  double sum = 0;
  for (size_t i = 0; i < logs.size(); ++i) sum += weights[i] > 0 ? weights[i] * logs[i] : 0;
  return sum;
}

class BlockAscent {
 public:
  BlockAscent(const FactorGraph& graph, Distributions start, Random& random,
              const Resources& resources)
      : graph_(graph),
        random_(random),
        resources_(resources),
        factors_of_(FactorsByVariable(graph)),
        block_of_(graph.domains.size(), -1),
        parts_(graph.factors.size()),
        marginals_(std::move(start)) {}

  bool Partition(double seconds) {
    const double seconds_per_variable = seconds / graph_.variable_count();
    double size = 16;
    for (const int seed :
         Reach(graph_.domains.size(), random_.Below(graph_.variable_count()), true)) {
      // Blocks grow while they are cheap, and shrink until they are.
      while (block_of_[seed] < 0) {
        if (resources_.stop.Reached()) return false;
        Block block = Shape(Reach(static_cast<size_t>(size), seed, false));
        const auto count = static_cast<double>(block.variables.size());
        const double allowed = seconds_per_variable * count;
        const std::optional<double> cost = Compile(block, count == 1 ? kInfinity : allowed);
        if (!cost && count == 1) return false;
        if (!cost) {
          size = std::max(1.0, 0.75 * count);
          growing_ = false;
        } else if (*cost < allowed / 4 && count + 1 > size) {
          size *= growing_ ? 2 : 1.1;
          if (!growing_) Commit(std::move(block));
        } else {
          Commit(std::move(block));
        }
      }
    }
    int64_t entries = 0;
    for (const Block& block : blocks_) entries = std::max(entries, block.program.arena_entries);
    arena_ = Slab::Make(resources_.memory, static_cast<double>(entries));
    return arena_.has_value();
  }

  std::optional<MeanField> Sweep() {
    long double bound = graph_.log_constant;
    for (int index = 0; index < blocks_.size(); ++index) {
      if (!Update(index)) return std::nullopt;
      bound += blocks_[index].entropy;
    }
    for (int factor = 0; factor < graph_.factors.size(); ++factor) {
      if (factor % 1024 == 0 && resources_.stop.Reached()) return std::nullopt;
      bound += Expected(factor, -1)[0];
    }
    return MeanField{static_cast<double>(bound), marginals_};
  }

 private:
  // Up to `count` variables outside the blocks, breadth first. With `all`, from every component.
  std::vector<int> Reach(size_t count, int seed, bool all) {
    constexpr int kReached = -2;
    std::vector<int> reached;
    const auto add = [&](int variable) {
      if (block_of_[variable] != -1 || reached.size() == count) return;
      block_of_[variable] = kReached;
      reached.push_back(variable);
    };
    add(seed);
    for (size_t next = 0, other = 0; next < reached.size() && reached.size() < count; ++next) {
      for (const int factor : factors_of_[reached[next]]) {
        for (const int variable : graph_.factors[factor].scope) add(variable);
      }
      while (all && next + 1 == reached.size() && reached.size() < count)
        add(static_cast<int>(other++));
    }
    for (const int variable : reached) block_of_[variable] = -1;
    return reached;
  }

  Block Shape(std::vector<int> variables) const {
    std::sort(variables.begin(), variables.end());
    Block block{std::move(variables)};
    for (const int variable : block.variables) {
      block.graph.domains.push_back(graph_.domains[variable]);
      block.sources.insert(block.sources.end(), factors_of_[variable].begin(),
                           factors_of_[variable].end());
    }
    std::sort(block.sources.begin(), block.sources.end());
    block.sources.erase(std::unique(block.sources.begin(), block.sources.end()),
                        block.sources.end());
    for (const int source : block.sources) {
      Factor& local = block.graph.factors.emplace_back();
      for (const int variable : graph_.factors[source].scope) {
        const auto place =
            std::lower_bound(block.variables.begin(), block.variables.end(), variable);
        if (place == block.variables.end() || *place != variable) continue;
        local.scope.push_back(static_cast<int>(place - block.variables.begin()));
      }
      local.log_values.resize(static_cast<size_t>(TableSize(local.scope, block.graph.domains)));
    }
    block.graph.factors.push_back({{}, {0}});  // a tree needs two factors
    return block;
  }

  // Returns the forecast seconds of an update, unless they are more than `allowed`.
  std::optional<double> Compile(Block& block, double allowed) {
    const Stop& stop = resources_.stop;
    const double steps =
        std::min(1e9 * allowed / 8, 1e3 * static_cast<double>(block.sources.size()) * 16);
    OrderSearch search(block.graph, random_.Next(), stop);
    search.Improve(std::min(steps, search.best().total_size / 4), stop);
    if (search.best().total_size > 1e11 * allowed) return std::nullopt;
    std::optional<ProductTree> tree = TreeOfOrder(block.graph, search.best().variables, stop);
    if (!tree) return std::nullopt;
    if (search.best().total_size > steps)
      tree = Anneal(block.graph, *tree, 0.3, steps, random_, stop);
    if (!SliceAndForecast(block.graph, *tree, std::nullopt, stop) || 3 * tree->seconds > allowed) {
      return std::nullopt;
    }
    auto program = SumProgram::Make(block.graph, *tree, SumPasses::kFactorBeliefs, stop);
    if (!program || program->arena_entries * 32 > resources_.memory->available())
      return std::nullopt;
    auto reservation = Reservation::Make(
        resources_.memory, static_cast<double>(program->Bytes() + 3 * block.graph.Bytes()));
    if (!reservation) return std::nullopt;
    block.program = std::move(*program);
    block.reservation = std::move(*reservation);
    return 3 * tree->seconds;
  }

  void Commit(Block block) {
    const int index = static_cast<int>(blocks_.size());
    for (const int variable : block.variables) block_of_[variable] = index;
    for (int local = 0; local < block.sources.size(); ++local) {
      parts_[block.sources[local]].push_back({index, local});
      std::vector<double> belief = {1};
      for (const int variable : block.graph.factors[local].scope) {
        std::vector<double> wider;
        for (const double so_far : belief) {
          for (const double probability : marginals_[block.variables[variable]])
            wider.push_back(so_far * probability);
        }
        belief = std::move(wider);
      }
      block.beliefs.push_back(std::move(belief));
    }
    blocks_.push_back(std::move(block));
  }

  // The factor's expected log for each state of its variables in block `kept`, if any.
  std::vector<double> Expected(int index, int kept) const {
    const Factor& factor = graph_.factors[index];
    const std::vector<Part>& parts = parts_[index];
    if (parts.size() == 1 && parts[0].block == kept) return factor.log_values;
    // Where the present entry falls in the table of each variable's part.
    const auto offset_in = [&](int block, size_t entry) {
      size_t offset = 0, stride = 1;
      for (auto variable = factor.scope.rbegin(); variable != factor.scope.rend(); ++variable) {
        const size_t states = graph_.domains[*variable];
        if (block_of_[*variable] == block)
          offset += std::exchange(stride, stride * states) * (entry % states);
        entry /= states;
      }
      return offset;
    };
    std::vector<double> expected(offset_in(kept, factor.log_values.size() - 1) + 1);
    for (size_t entry = 0; entry < factor.log_values.size(); ++entry) {
      double weight = 1;
      bool possible = true;
      for (const Part& part : parts) {
        if (part.block == kept) continue;
        const double belief = blocks_[part.block].beliefs[part.local][offset_in(part.block, entry)];
        weight *= belief;
        possible &= belief > 0;
      }
      const double value = factor.log_values[entry];
      if (possible) expected[offset_in(kept, entry)] += value == kLogZero ? value : weight * value;
    }
    return expected;
  }

  bool Update(int index) {
    Block& block = blocks_[index];
    for (size_t local = 0; local < block.sources.size(); ++local) {
      block.graph.factors[local].log_values = Expected(block.sources[local], index);
    }
    std::optional<PartialSum> sum = SumEvaluator(block.graph, block.program)
                                        .Run({}, arena_->data(), resources_, &block.beliefs);
    if (!sum || sum->log_total == kLogZero) return false;
    block.entropy = sum->log_total;
    for (size_t local = 0; local < block.sources.size(); ++local) {
      block.entropy -= Expectation(block.graph.factors[local].log_values, block.beliefs[local]);
    }
    for (size_t i = 0; i < block.variables.size(); ++i)
      marginals_[block.variables[i]] = std::move(sum->marginals[i]);
    return true;
  }

  const FactorGraph& graph_;
  Random& random_;
  const Resources& resources_;
  const std::vector<std::vector<int>> factors_of_;
  std::vector<int> block_of_;
  std::vector<std::vector<Part>> parts_;  // by factor
  std::deque<Block> blocks_;
  Distributions marginals_;
  std::optional<Slab> arena_;
  bool growing_ = true;  // no block has been too large yet
};

}  // namespace

std::optional<MeanField> StructuredMeanField(const FactorGraph& graph, const Distributions& start,
                                             double seconds, int sweeps, Random& random,
                                             const Resources& resources) {
  constexpr double kLeastGain = 1e-3;
  const auto reservation =
      Reservation::Make(resources.memory, 2.0 * static_cast<double>(graph.Bytes()));
  if (!reservation || graph.domains.empty()) return std::nullopt;
  BlockAscent solver(graph, start, random, resources);
  if (!solver.Partition(seconds)) return std::nullopt;
  std::optional<MeanField> best;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    std::optional<MeanField> next = solver.Sweep();
    if (!next) break;
    const bool gained = !best || next->log_lower > best->log_lower + kLeastGain;
    best = std::move(next);
    if (!gained) break;
  }
  return best;
}

}  // namespace bracket
