#include "lib/propagation/cluster_tree.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "lib/kernel/eliminate.h"
#include "lib/propagation/cluster_tree_runner.h"
#include "lib/propagation/sparse_join.h"

namespace bracket {
namespace {

constexpr uint32_t kUnused = ~uint32_t{0};
constexpr double kWidestFactorRange = 600;  // in nats; plain doubles end at 708
constexpr int kFactorsBetweenRescaling = 16;

// Joins the factors' supports up the tree, and then keeps on the way down what the total uses.
class TreeCompiler {
 public:
  TreeCompiler(const FactorGraph& graph, const Stop& stop) : graph_(graph), stop_(stop) {}

  bool JoinUp(const ProductTree& products, int64_t most_terms) {
    std::vector<Scope> scopes = ScopesOfNodes(graph_, products, stop_);
    if (scopes.empty()) return false;
    for (const Factor& factor : graph_.factors) {
      if (!AddFactor(factor)) return false;
      most_terms -= std::ssize(supports_.back().keys);
    }
    for (auto [x, y] : products.products) {
      if (supports_[x].keys.size() < supports_[y].keys.size()) std::swap(x, y);
      std::optional<Support> out = Support::Over(scopes[supports_.size()], graph_.domains);
      if (!out || stop_.Reached()) return false;
      std::optional<SparseJoin> join =
          SparseJoin::Make(supports_[x], supports_[y], *out, most_terms);
      if (!join || join->terms.empty()) return false;
      most_terms -= std::ssize(join->terms);
      tree_.steps.push_back({x, y});
      tree_.width = std::max<int>(tree_.width, UnionOf(scopes[x], scopes[y]).size());
      joins_.push_back(*std::move(join));
      supports_.push_back(*std::move(out));
    }
    return true;
  }

  ClusterTree KeepWhatIsUsed() && {
    tree_.domains = graph_.domains;
    tree_.tables.resize(supports_.size());
    places_.resize(supports_.size());
    places_.back() = {0};
    tree_.tables.back().size = 1;
    for (size_t step = tree_.steps.size(); step-- > 0;) KeepTerms(step);
    tree_.terms.shrink_to_fit();
    for (size_t table = 1; table < tree_.tables.size(); ++table)
      tree_.tables[table].first = tree_.tables[table - 1].first + tree_.tables[table - 1].size;
    PlaceFactors();
    AddColumns();
    MarkRescaling();
    return std::move(tree_);
  }

 private:
  bool AddFactor(const Factor& factor) {
    std::optional<Support> support = Support::Over(factor.scope, graph_.domains);
    if (!support) return false;
    const double most = Maximum(factor);
    tree_.log_scale += most;
    std::vector<double>& values = factor_values_.emplace_back();
    uint64_t key = 0;
    for (const double log_value : factor.log_values) {
      if (log_value != kLogZero) {
        if (most - log_value > kWidestFactorRange) return false;
        support->keys.push_back(key);
        values.push_back(std::exp(log_value - most));
      }
      for (size_t i = factor.scope.size(); i-- > 0;) {
        const Support::Field& field = support->fields[i];
        const uint64_t last = graph_.domains[factor.scope[i]] - 1;
        const bool carries = field.Read(key) == last;
        key = carries ? key - (last << field.shift) : key + (uint64_t{1} << field.shift);
        if (!carries) break;
      }
    }
    supports_.push_back(*std::move(support));
    return true;
  }

  // Gives places to the entries of the step's inputs that reach a placed entry of its result.
  void KeepTerms(size_t index) {
    ClusterTree::Step& step = tree_.steps[index];
    const SparseJoin join = std::move(joins_[index]);
    const int result = tree_.factor_count() + static_cast<int>(index);
    const std::vector<uint32_t>& out_places = places_[result];
    std::vector<uint32_t>& x_places = places_[step.x];
    std::vector<uint32_t>& y_places = places_[step.y];
    x_places.assign(supports_[step.x].keys.size(), kUnused);
    y_places.assign(supports_[step.y].keys.size(), kUnused);
    const auto terms_of = [&](size_t entry) {
      return std::span(join.terms.data() + join.first_term[entry],
                       join.terms.data() + join.first_term[entry + 1]);
    };

    std::map<uint32_t, std::vector<uint32_t>> by_count;
    for (size_t entry = 0; entry < x_places.size(); ++entry) {
      uint32_t count = 0;
      for (const SparseProduct::Term& term : terms_of(entry)) {
        if (out_places[term.out] == kUnused) continue;
        ++count;
        y_places[term.y] = 0;
      }
      if (count > 0) by_count[count].push_back(entry);
    }
    for (uint32_t& place : y_places) {
      if (place != kUnused) place = tree_.tables[step.y].size++;
    }
    step.first_run = tree_.runs.size();
    step.run_count = by_count.size();
    step.first_term = tree_.terms.size();
    for (const auto& [count, entries] : by_count) {
      tree_.runs.push_back({static_cast<uint32_t>(entries.size()), count});
      for (const uint32_t entry : entries) {
        x_places[entry] = tree_.tables[step.x].size++;
        for (const SparseProduct::Term& term : terms_of(entry)) {
          if (out_places[term.out] != kUnused)
            tree_.terms.push_back({y_places[term.y], out_places[term.out]});
        }
      }
    }
    tree_.tables[step.x].consumer = tree_.tables[step.y].consumer = result;
  }

  void PlaceFactors() {
    tree_.log_scale += graph_.log_constant;
    tree_.priors.resize(tree_.entries());
    for (int table = 0; table < tree_.factor_count(); ++table) {
      for (size_t entry = 0; entry < places_[table].size(); ++entry) {
        if (const uint32_t place = places_[table][entry]; place != kUnused)
          tree_.priors[tree_.tables[table].first + place] = factor_values_[table][entry];
      }
    }
  }

  ClusterTree::Column AddColumn(int table, int variable) {
    const Support& support = supports_[table];
    const auto at = std::find(support.scope.begin(), support.scope.end(), variable);
    const Support::Field field = support.fields[at - support.scope.begin()];
    const ClusterTree::Column column{table, static_cast<uint32_t>(tree_.states.size())};
    tree_.states.resize(column.first_state + tree_.tables[table].size);
    for (size_t entry = 0; entry < support.keys.size(); ++entry) {
      if (const uint32_t place = places_[table][entry]; place != kUnused)
        tree_.states[column.first_state + place] = field.Read(support.keys[entry]);
    }
    return column;
  }

  // A marginal takes a pass over its table. That of a factor also takes the factor's derivative,
  // which nothing else needs, and which costs a pass over the terms of its step if it is the y.
  double ReadingCost(int table) const {
    const ClusterTree::Table& read = tree_.tables[table];
    if (table >= tree_.factor_count()) return read.size;
    const ClusterTree::Step& step = tree_.steps[read.consumer - tree_.factor_count()];
    double terms = 0;
    for (const SparseProduct::Run& run : tree_.Product(step).runs) terms += run.entries * run.terms;
    return read.size + (step.y == table ? terms : terms / 2);
  }

  void AddColumns() {
    std::vector<std::pair<double, int>> cheapest(graph_.domains.size(), {kInfinity, 0});
    for (int table = 0; table < tree_.tables.size(); ++table) {
      const std::pair offer(ReadingCost(table), table);
      for (const int variable : supports_[table].scope)
        cheapest[variable] = std::min(cheapest[variable], offer);
    }
    const std::vector<std::vector<int>> factors = FactorsByVariable(graph_);
    for (int variable = 0; variable < factors.size(); ++variable) {
      tree_.first_mention.push_back(tree_.mentions.size());
      for (const int factor : factors[variable])
        tree_.mentions.push_back(AddColumn(factor, variable));
      tree_.homes.push_back(AddColumn(cheapest[variable].second, variable));
    }
    tree_.first_mention.push_back(tree_.mentions.size());
  }

  void MarkRescaling() {
    std::vector<int> unscaled(tree_.factor_count(), 1);
    for (ClusterTree::Step& step : tree_.steps) {
      const int factors = unscaled[step.x] + unscaled[step.y];
      step.rescales = factors >= kFactorsBetweenRescaling;
      unscaled.push_back(step.rescales ? 0 : factors);
    }
  }

  const FactorGraph& graph_;
  const Stop& stop_;
  ClusterTree tree_;
  std::vector<Support> supports_;  // of each table
  std::vector<std::vector<double>> factor_values_;
  std::vector<SparseJoin> joins_;              // of each step
  std::vector<std::vector<uint32_t>> places_;  // of each support's keys in its table, or kUnused
};

template <typename... Vectors>
int64_t BytesOfVectors(const Vectors&... vectors) {
  return (static_cast<int64_t>(vectors.capacity() * sizeof(vectors[0])) + ...);
}

}  // namespace

std::optional<ClusterTree> ClusterTree::Compile(const FactorGraph& graph, const ProductTree& tree,
                                                int64_t most_terms, const Stop& stop) {
  std::optional<ClusterTree> compiled;
  if (TreeCompiler compiler(graph, stop); compiler.JoinUp(tree, most_terms))
    compiled = std::move(compiler).KeepWhatIsUsed();
  if (!compiled || !ClusterTreeRunner::FillPriors(*compiled)) return std::nullopt;
  return compiled;
}

double ClusterTree::Seconds() const {
  return 1e-9 * static_cast<double>(40 * steps.size() + terms.size() + entries());
}

int64_t ClusterTree::Bytes() const {
  return BytesOfVectors(domains, tables, steps, runs, terms, states, mentions, first_mention, homes,
                        priors, prior_shifts);
}

}  // namespace bracket
