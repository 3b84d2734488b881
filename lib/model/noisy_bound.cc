#include "lib/model/noisy_bound.h"

#include <algorithm>
#include <cmath>

#include "lib/model/sum_graph.h"

namespace bracket {
namespace {

// log(1 - exp(-sum)). A sum of zero is forbidden by the last link, and costs nothing until then.
double LogReached(double sum) { return sum > 0 ? std::log(-std::expm1(-sum)) : 0; }

// About `count` of the ascending `sums`, among them the least and the least positive one. They lie
// closer where the child's state is likely, since the best assignments end there.
std::vector<double> ThinnedSums(const std::vector<double>& sums, int count) {
  if (sums.size() <= count) return sums;
  const auto place = [](double sum) { return std::sqrt(-LogReached(sum)); };
  const double spacing = (place(sums[1]) - place(sums.back())) / count;
  std::vector<double> kept = {sums[0], sums[1]};
  for (const double sum : std::span(sums).subspan(2)) {
    if (place(kept.back()) - place(sum) > spacing) kept.push_back(sum);
  }
  return kept;
}

void SortDistinct(std::vector<double>& sums) {
  std::sort(sums.begin(), sums.end());
  sums.erase(std::unique(sums.begin(), sums.end()), sums.end());
}

bool Allowed(const NoisyBoundOptions& options, int variable, int state) {
  return options.allowed.empty() || options.allowed[variable].empty() ||
         options.allowed[variable][state];
}

// One node's chain for one state of its child.
struct Ladder {
  struct Term {
    double log_at_most = kLogZero;
    double sum = 0;
  };

  Ladder(const NoisyMax& node, int state, const NoisyBoundOptions& options) {
    const auto term_of = [&](std::span<const double> draw) -> Term {
      const double below = MassBelow(node, draw, StateOfRank(node, state));
      return {std::log(below + draw[state]),
              below > 0 ? std::log1p(draw[state] / below) : kInfinity};
    };
    if (Allowed(options, node.child, state)) start = term_of(node.leak);
    for (int parent = 0; parent < node.parents.size(); ++parent) {
      std::vector<Term>& own = terms.emplace_back(node.causes[parent].size() / node.leak.size());
      double least = kInfinity;
      for (int cause = 0; cause < own.size(); ++cause) {
        if (Allowed(options, node.parents[parent], cause))
          own[cause] = term_of(DrawOf(node, parent, cause));
        if (own[cause].log_at_most > kLogZero) least = std::min(least, own[cause].sum);
      }
      // What a parent adds in any case is counted at the start, where nothing is rounded.
      start.sum += least;
      for (Term& term : own) term.sum = term.sum > least ? term.sum - least : 0;
    }
    ChooseLevels(node, state, options);
  }

  void ChooseLevels(const NoisyMax& node, int state, const NoisyBoundOptions& options) {
    std::vector<double> pinned(options.exact_at.size(), start.sum);
    levels.push_back({start.sum});
    for (int parent = 0; parent + 1 < terms.size(); ++parent) {
      std::vector<double> sums = {start.sum};
      for (const Term& term : terms[parent]) {
        if (term.log_at_most == kLogZero || start.log_at_most == kLogZero) continue;
        for (const double level : levels.back()) sums.push_back(level + term.sum);
      }
      SortDistinct(sums);
      std::vector<double> kept = ThinnedSums(sums, options.levels);
      for (size_t i = 0; i < pinned.size(); ++i) {
        const Assignment& assignment = options.exact_at[i];
        pinned[i] += terms[parent][assignment[node.parents[parent]]].sum;
        if (assignment[node.child] == state &&
            std::binary_search(sums.begin(), sums.end(), pinned[i]))
          kept.push_back(pinned[i]);
      }
      SortDistinct(kept);
      exact &= kept.size() == sums.size();
      levels.push_back(std::move(kept));
    }
  }

  // Fills this state's part of a link, which is over the child, the level before the parent, the
  // parent and the level after it. The first and the last level have one state.
  void FillLink(int parent, size_t next_size, double* logs) const {
    const bool last = parent + 1 == terms.size();
    for (const double level : levels[parent]) {
      const double before = parent == 0 ? start.log_at_most : -LogReached(level);
      for (const Term& term : terms[parent]) {
        const double sum = level + term.sum;
        const std::vector<double>& next = levels[last ? 0 : parent + 1];
        const auto below = std::upper_bound(next.begin(), next.end(), sum) - next.begin() - 1;
        if (!last || sum > 0) logs[below] = before + term.log_at_most + LogReached(sum);
        logs += next_size;
      }
    }
  }

  Term start;
  std::vector<std::vector<Term>> terms;     // for each parent and each of its states
  std::vector<std::vector<double>> levels;  // before each parent, ascending
  bool exact = true;
};

// Returns whether it is exact.
bool AddLadders(const NoisyMax& node, const NoisyBoundOptions& options, FactorGraph& graph) {
  std::vector<Ladder> ladders;
  ladders.reserve(node.leak.size());
  for (int state = 0; state < node.leak.size(); ++state) ladders.emplace_back(node, state, options);
  for (int parent = 0; parent < node.parents.size(); ++parent) {
    Factor& link = graph.factors.emplace_back(Factor{{node.child}});
    if (parent > 0) link.scope.push_back(graph.variable_count() - 1);
    link.scope.push_back(node.parents[parent]);
    size_t next_size = 1;
    if (parent + 1 < node.parents.size()) {
      for (const Ladder& ladder : ladders)
        next_size = std::max(next_size, ladder.levels[parent + 1].size());
      link.scope.push_back(graph.variable_count());
      graph.domains.push_back(static_cast<int>(next_size));
    }
    link.log_values.assign(static_cast<size_t>(TableSize(link.scope, graph.domains)), kLogZero);
    const size_t part = link.log_values.size() / ladders.size();
    for (size_t state = 0; state < ladders.size(); ++state)
      ladders[state].FillLink(parent, next_size, &link.log_values[state * part]);
  }
  return std::all_of(ladders.begin(), ladders.end(), [](const Ladder& one) { return one.exact; });
}

}  // namespace

NoisyBound::NoisyBound(const Model& model, const NoisyBoundOptions& options)
    : graph(static_cast<const FactorGraph&>(model)) {
  for (const NoisyMax& node : model.noisy_nodes) {
    const int helpers = HelperCount(node, model.domains);
    const double levels = options.levels;
    if (helpers > 0 && TableSize(node.parents, model.domains) >
                           std::max(helpers * levels * levels, options.most_expanded)) {
      exact &= AddLadders(node, options, graph);
    } else {
      graph.factors.push_back(Expand(node, model.domains));
      graph.domains.resize(graph.domains.size() + helpers, 1);
    }
  }
}

}  // namespace bracket
