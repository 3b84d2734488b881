#include "lib/buckets/sum/program.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "lib/buckets/sum/table_layout.h"
#include "lib/kernel/eliminate.h"

namespace bracket {
namespace {

// A table of the first pass: a factor, the constant 1, or the product of two earlier ones. A copy
// into another layout is a product with the constant.
struct Value {
  TableLayout layout;
  std::array<int, 2> inputs{-1, -1};
  std::vector<int> lanes;
  int kernel = -1;
  int table = -1;       // while it is held
  bool needed = false;  // it depends on a factor whose derivative is wanted
};

// The products, with the input that holds the larger table finished before the other is begun.
std::vector<int> DepthFirst(const FactorGraph& graph, const ProductTree& tree,
                            const std::vector<Scope>& scopes) {
  const int leaves = static_cast<int>(graph.factors.size());
  std::vector<double> peaks(scopes.size());
  for (int node = leaves; node < scopes.size(); ++node) {
    const auto [a, b] = tree.products[node - leaves];
    peaks[node] = std::max({TableSize(scopes[node], graph.domains), peaks[a], peaks[b]});
  }
  std::vector<int> order;
  std::vector<int> stack = {static_cast<int>(scopes.size()) - 1};
  while (!stack.empty()) {
    const int node = stack.back();
    stack.pop_back();
    if (node < leaves) continue;
    order.push_back(node);
    auto [a, b] = tree.products[node - leaves];
    if (peaks[a] < peaks[b]) std::swap(a, b);
    stack.insert(stack.end(), {a, b});
  }
  std::reverse(order.begin(), order.end());
  return order;
}

// The layout of a dense table over `dense`, of which only `scope` varies.
TableLayout DenseLayout(const Scope& scope, const Scope& dense, std::span<const int> domains) {
  TableLayout layout{scope, std::vector<int64_t>(scope.size())};
  for (size_t i = dense.size(), at = scope.size(); i-- > 0; layout.entries *= domains[dense[i]]) {
    if (at > 0 && scope[at - 1] == dense[i]) layout.strides[--at] = layout.entries;
  }
  return layout;
}

class Compiler {
 public:
  Compiler(const FactorGraph& graph, const LayoutPlanner& planner, const Stop& stop)
      : graph_(graph),
        planner_(planner),
        stop_(stop),
        one_(static_cast<int>(graph.factors.size())) {}

  bool AddValues(const ProductTree& tree, const std::vector<Scope>& scopes,
                 const std::vector<int>& order) {
    std::vector<int> value_of(scopes.size());
    values_.reserve(scopes.size() * 9 / 8);
    for (int leaf = 0; leaf < one_; ++leaf) {
      value_of[leaf] = leaf;
      values_.push_back(
          {.layout = DenseLayout(scopes[leaf], graph_.factors[leaf].scope, graph_.domains),
           .table = leaf});
    }
    values_.push_back({.table = one_});
    for (const int node : order) {
      if (Stopped()) return false;
      std::array inputs = {value_of[tree.products[node - one_][0]],
                           value_of[tree.products[node - one_][1]]};
      std::vector<int> lanes =
          planner_.ChooseLanes(values_[inputs[0]].layout, values_[inputs[1]].layout, scopes[node]);
      for (int& input : inputs) {
        const TableLayout& layout = values_[input].layout;
        if (layout.lanes == lanes || !layout.HasAnyOf(lanes)) continue;
        input = Add({planner_.Lay(layout.scope, lanes), {input, one_}});
      }
      const bool kept =
          !lanes.empty() && std::binary_search(scopes[node].begin(), scopes[node].end(), lanes[0]);
      value_of[node] = Add({planner_.Lay(scopes[node], kept ? lanes : Scope()), inputs, lanes});
    }
    return true;
  }

  bool Upward() {
    for (size_t value = one_ + 1; value < values_.size(); ++value) {
      if (Stopped()) return false;
      Compute(values_[value]);
    }
    program_.total_step = static_cast<int>(program_.steps.size()) - 1;
    return true;
  }

  // Forgets all tables but those that cut the tree into pieces, which balances the bytes of the
  // cuts against those of one piece.
  void KeepOnlyCheckpoints() {
    double total = 0, largest = 0;
    for (const Lifetime& result : program_.results) {
      total += static_cast<double>(result.entries);
      largest = std::max(largest, static_cast<double>(result.entries));
    }
    std::vector<double> pieces(values_.size());
    for (size_t i = one_ + 1; i < values_.size(); ++i) {
      Value& value = values_[i];
      const auto entries = static_cast<double>(value.layout.entries);
      const double below = pieces[value.inputs[0]] + pieces[value.inputs[1]];
      if (below >= std::sqrt(total * entries) || 1024 * entries < largest) continue;
      pieces[i] = below + entries;
      value.table = -1;
    }
  }

  bool Downward(bool every_factor) {
    std::vector<std::vector<int>> variables = AssignVariablesToFactors();
    for (size_t i = 0; i < values_.size(); ++i) {
      const auto [a, b] = values_[i].inputs;
      values_[i].needed = a < 0 ? i < one_ && (every_factor || !variables[i].empty())
                                : values_[a].needed || values_[b].needed;
    }
    std::vector<int> derivatives(values_.size(), one_);
    for (size_t i = values_.size(); i-- > one_ + 1;) {
      if (Stopped()) return false;
      const Value& value = values_[i];
      for (const int side : {0, 1}) {
        const int input = value.inputs[side];
        const int other = value.inputs[1 - side];
        if (!values_[input].needed) continue;
        Restore(other);
        const TableLayout& layout = values_[input].layout;
        const TableLayout out =
            input < one_ ? DenseLayout(layout.scope, layout.scope, graph_.domains) : layout;
        const int kernel = KernelFor(value.layout, values_[other].layout, out, value.lanes);
        derivatives[input] = Emit({derivatives[i], values_[other].table, kernel,
                                   out.padded && !out.HasAnyOf(value.lanes)},
                                  out.entries);
        if (input < one_) {
          program_.derivatives.push_back({input, derivatives[input], std::move(variables[input])});
        }
      }
    }
    return true;
  }

  SumProgram Finish() && {
    program_.arena_entries = PlaceInArena(program_.results);
    return std::move(program_);
  }

 private:
  bool Stopped() { return ++polls_ % 256 == 0 && stop_.Reached(); }

  // Products of one shape share their plan, which large regular models repeat many times.
  int KernelFor(const TableLayout& x, const TableLayout& y, const TableLayout& out,
                const std::vector<int>& lanes) {
    const std::vector<PairSum::Axis> axes = planner_.AxesOf(x, y, out, lanes);
    shape_.clear();
    for (const PairSum::Axis& axis : axes)
      shape_.insert(shape_.end(), {axis.size, axis.stride.x, axis.stride.y, axis.stride.out});
    const auto [entry, fresh] = kernels_.try_emplace(shape_, program_.kernels.size());
    if (fresh) program_.kernels.emplace_back(std::span(axes).first(axes.size() - 1), axes.back());
    return entry->second;
  }

  int Add(Value value) {
    value.kernel = KernelFor(values_[value.inputs[0]].layout, values_[value.inputs[1]].layout,
                             value.layout, value.lanes);
    values_.push_back(std::move(value));
    return static_cast<int>(values_.size()) - 1;
  }

  int Emit(SumProgram::Step step, int64_t entries) {
    const int index = static_cast<int>(program_.steps.size());
    for (const int table : {step.x, step.y}) {
      if (table > one_) program_.results[table - one_ - 1].last_step = index;
    }
    program_.steps.push_back(step);
    program_.results.push_back({entries, index, index});
    return one_ + 1 + index;
  }

  void Compute(Value& value) {
    value.table = Emit({values_[value.inputs[0]].table, values_[value.inputs[1]].table,
                        value.kernel, value.layout.padded && value.lanes.empty()},
                       value.layout.entries);
  }

  // Makes a forgotten table again, with the forgotten ones below it.
  void Restore(int value) {
    if (values_[value].table >= 0) return;
    std::vector<int> missing = {value};
    for (size_t i = 0; i < missing.size(); ++i) {
      for (const int input : values_[missing[i]].inputs) {
        if (values_[input].table < 0) missing.push_back(input);
      }
    }
    std::sort(missing.begin(), missing.end());
    for (const int index : missing) Compute(values_[index]);
  }

  // Each unsliced variable goes to a factor that holds it, and few factors get any.
  std::vector<std::vector<int>> AssignVariablesToFactors() const {
    std::vector<std::vector<int>> variables(one_);
    std::vector<bool> assigned(graph_.domains.size());
    for (int factor = 0; factor < one_; ++factor) {
      for (const int variable : values_[factor].layout.scope) {
        if (!assigned[variable]) variables[factor].push_back(variable);
        assigned[variable] = true;
      }
    }
    return variables;
  }

  const FactorGraph& graph_;
  const LayoutPlanner& planner_;
  const Stop& stop_;
  const int one_;
  int64_t polls_ = 0;
  std::vector<Value> values_;
  std::vector<int64_t> shape_;
  absl::flat_hash_map<std::vector<int64_t>, int> kernels_;
  SumProgram program_;
};

}  // namespace

std::optional<SumProgram> SumProgram::Make(const FactorGraph& graph, const ProductTree& tree,
                                           SumPasses passes, const Stop& stop) {
  const std::vector<Scope> scopes = ScopesOfNodes(graph, tree, stop);
  if (scopes.empty()) return std::nullopt;
  const std::vector<int> order = DepthFirst(graph, tree, scopes);
  std::vector<int> last_steps(graph.domains.size());
  for (int step = 0; step < order.size(); ++step) {
    for (const int input : tree.products[order[step] - graph.factors.size()]) {
      for (const int variable : scopes[input]) last_steps[variable] = step;
    }
  }
  const LayoutPlanner planner(graph.domains, std::move(last_steps));
  Compiler compiler(graph, planner, stop);
  if (!compiler.AddValues(tree, scopes, order) || !compiler.Upward()) return std::nullopt;
  if (passes == SumPasses::kRecomputed) compiler.KeepOnlyCheckpoints();
  if (passes != SumPasses::kTotal && !compiler.Downward(passes == SumPasses::kFactorBeliefs))
    return std::nullopt;
  SumProgram program = std::move(compiler).Finish();
  program.sliced = tree.sliced;
  return program;
}

int64_t SumProgram::Bytes() const {
  auto bytes = static_cast<int64_t>(steps.size() * (sizeof(Step) + sizeof(Lifetime) + 72) +
                                    derivatives.size() * (sizeof(Derivative) + 32));
  for (const PairSum& kernel : kernels) bytes += kernel.Bytes();
  return bytes;
}

}  // namespace bracket
