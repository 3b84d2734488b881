#include "lib/simplify/noisy_or_sums.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "lib/kernel/slice.h"

namespace bracket {
namespace {

// P(effect is off | causes) = exp(leak + the sum of each cause's term), and no part is positive.
struct Gate {
  int effect;
  int off;  // that state of the effect
  double leak;
  std::map<int, std::vector<double>> terms;
  std::vector<int> factors;  // that it stands for
};

double LogComplement(double log_probability) {
  return log_probability < -1 ? std::log1p(-std::exp(log_probability))
                              : std::log(-std::expm1(log_probability));
}

// To within the rounding of decimals to doubles. Tables that miss by more are left as they are.
bool Same(double a, double b) { return a == b || std::abs(a - b) <= 3e-14; }

std::optional<Gate> AsGate(const FactorGraph& graph, int index, int effect, int off) {
  const Factor& factor = graph.factors[index];
  const AxisSplit split = SplitAt(factor.scope, graph.domains, effect);
  const auto entry = [&](int64_t row, int state) {
    return factor.log_values[(row / split.inner * 2 + state) * split.inner + row % split.inner];
  };
  // The smaller of two probabilities is the one that is known to full precision.
  std::vector<double> offs;
  for (int64_t row = 0; row < split.outer * split.inner; ++row) {
    const double stays = entry(row, off), fires = entry(row, 1 - off);
    if (!Same(std::exp(stays) + std::exp(fires), 1)) return std::nullopt;
    offs.push_back(fires < stays ? LogComplement(fires) : stays);
  }
  const int64_t quiet = ArgMax(offs);
  if (offs[quiet] == kLogZero) return std::nullopt;

  Gate gate{effect, off, offs[quiet], {}, {index}};
  std::vector<double> products(offs.size(), gate.leak);
  int64_t stride = 1;
  for (auto cause = factor.scope.rbegin(); cause != factor.scope.rend(); ++cause) {
    if (*cause == effect) continue;
    const int states = graph.domains[*cause];
    std::vector<double>& terms = gate.terms[*cause];
    for (int state = 0; state < states; ++state) {
      terms.push_back(offs[quiet + (state - quiet / stride % states) * stride] - gate.leak);
    }
    for (int64_t row = 0; row < offs.size(); ++row) products[row] += terms[row / stride % states];
    stride *= states;
  }
  for (int64_t row = 0; row < offs.size(); ++row) {
    if (!Same(products[row], entry(row, off)) ||
        !Same(LogComplement(products[row]), entry(row, 1 - off))) {
      return std::nullopt;
    }
  }
  return gate;
}

std::optional<Gate> AsGate(const FactorGraph& graph, int index) {
  const Factor& factor = graph.factors[index];
  if (factor.scope.size() < 2) return std::nullopt;
  for (const int effect : factor.scope) {
    if (graph.domains[effect] != 2) continue;
    std::optional<Gate> gate = AsGate(graph, index, effect, 0);
    // With one cause either state will do, and the useful one is that which it can rule out.
    if (!gate || factor.scope.size() == 2) {
      std::optional<Gate> flipped = AsGate(graph, index, effect, 1);
      const auto least = [](const Gate& one) {
        const std::vector<double>& terms = one.terms.begin()->second;
        return *std::min_element(terms.begin(), terms.end());
      };
      if (!gate || (flipped && least(*gate) != kLogZero && least(*flipped) == kLogZero)) {
        gate = std::move(flipped);
      }
    }
    if (gate) return gate;
  }
  return std::nullopt;
}

// Takes into each gate those that switch it on for certain and have no other use.
std::vector<Gate> JoinGates(std::vector<Gate> gates, const FactorGraph& graph,
                            const std::vector<bool>& pinned) {
  std::vector<int> mentions(graph.domains.size());
  for (const Factor& factor : graph.factors) {
    for (const int variable : factor.scope) ++mentions[variable];
  }
  std::vector<int> makers(graph.domains.size(), -1);
  for (int i = 0; i < gates.size(); ++i) {
    if (!pinned[gates[i].effect] && mentions[gates[i].effect] == 2) makers[gates[i].effect] = i;
  }
  const auto feeder = [&](int cause, const std::vector<double>& terms) {
    const int maker = makers[cause];
    return maker >= 0 && terms[1 - gates[maker].off] == kLogZero ? maker : -1;
  };
  std::vector<bool> feeds(gates.size());
  for (const Gate& gate : gates) {
    for (const auto& [cause, terms] : gate.terms) {
      if (feeder(cause, terms) >= 0) feeds[makers[cause]] = true;
    }
  }

  std::vector<Gate> joined;
  for (int root = 0; root < gates.size(); ++root) {
    if (feeds[root]) continue;
    Gate whole{gates[root].effect, gates[root].off, 0};
    for (std::vector<int> pending = {root}; !pending.empty();) {
      const Gate& part = gates[pending.back()];
      pending.pop_back();
      whole.leak += part.leak;
      whole.factors.push_back(part.factors[0]);
      for (const auto& [cause, terms] : part.terms) {
        if (feeder(cause, terms) >= 0) {
          pending.push_back(makers[cause]);
          continue;
        }
        std::vector<double>& sums = whole.terms[cause];
        sums.resize(terms.size());
        for (size_t state = 0; state < terms.size(); ++state) sums[state] += terms[state];
      }
    }
    if (whole.terms.size() >= 3 && !whole.terms.contains(whole.effect)) {
      joined.push_back(std::move(whole));
    }
  }
  return joined;
}

// Finishes one gate at a time, always that with the fewest causes left, since a finished gate
// halves the table. `gates_of` lists each cause's gates.
std::vector<int> OrderCauses(const std::vector<Gate>& gates,
                             const std::vector<std::vector<int>>& gates_of) {
  std::vector<size_t> left;
  std::set<std::pair<size_t, int>> unfinished;
  for (const Gate& gate : gates) {
    unfinished.emplace(gate.terms.size(), left.size());
    left.push_back(gate.terms.size());
  }
  std::vector<int> causes;
  std::vector<bool> visited(gates_of.size());
  while (!unfinished.empty()) {
    const size_t first = causes.size();
    for (const auto& term : gates[unfinished.begin()->second].terms) {
      if (visited[term.first]) continue;
      visited[term.first] = true;
      causes.push_back(term.first);
      for (const int gate : gates_of[term.first]) {
        unfinished.erase({left[gate], gate});
        if (--left[gate] > 0) unfinished.emplace(left[gate], gate);
      }
    }
    // Causes of few effects come first, while the table is small.
    std::sort(causes.begin() + first, causes.end(), [&](int a, int b) {
      return std::pair(gates_of[a].size(), gates_of[a]) <
             std::pair(gates_of[b].size(), gates_of[b]);
    });
  }
  return causes;
}

// The table of `after`, which is off with chance exp(leak + term) unless `before`, if any, is on.
Factor Link(int before, int cause, int after, int off, double leak,
            const std::vector<double>& terms) {
  Factor link{{cause, after}};
  const auto add_row = [&](double stays) {
    link.log_values.push_back(off == 0 ? stays : LogComplement(stays));
    link.log_values.push_back(off == 0 ? LogComplement(stays) : stays);
  };
  for (const double term : terms) add_row(leak + term);
  if (before < 0) return link;
  link.scope.insert(link.scope.begin(), before);
  for (size_t state = 0; state < terms.size(); ++state) add_row(kLogZero);
  return link;
}

}  // namespace

std::optional<Reassociated> ReassociateNoisyOrs(const FactorGraph& graph,
                                                const std::vector<bool>& pinned, const Stop& stop) {
  std::vector<Gate> gates;
  for (int index = 0; index < graph.factors.size(); ++index) {
    if (index % 64 == 0 && stop.Reached()) return std::nullopt;
    if (std::optional<Gate> gate = AsGate(graph, index)) gates.push_back(std::move(*gate));
  }
  if (!gates.empty()) gates = JoinGates(std::move(gates), graph, pinned);
  if (gates.empty()) return std::nullopt;

  Reassociated result{{graph.domains, {}, graph.log_constant}};
  std::vector<int>& domains = result.graph.domains;
  std::vector<bool> replaced(graph.factors.size());
  std::vector<std::vector<int>> gates_of(domains.size());
  for (int i = 0; i < gates.size(); ++i) {
    for (const auto& term : gates[i].terms) gates_of[term.first].push_back(i);
    for (const int index : gates[i].factors) {
      replaced[index] = true;
      for (const int variable : graph.factors[index].scope) {
        if (variable != gates[i].effect && !gates[i].terms.contains(variable))
          domains[variable] = 1;
      }
    }
  }
  for (int index = 0; index < graph.factors.size(); ++index) {
    if (!replaced[index]) result.graph.factors.push_back(graph.factors[index]);
  }

  std::vector<int> ends(gates.size(), -1);
  for (const int cause : OrderCauses(gates, gates_of)) {
    for (const int i : gates_of[cause]) {
      Gate& gate = gates[i];
      const bool last = gate.terms.size() == 1;
      const int after = last ? gate.effect : static_cast<int>(domains.size());
      if (!last) domains.push_back(2);
      if (ends[i] >= 0) result.order.push_back(ends[i]);
      result.graph.factors.push_back(Link(std::exchange(ends[i], after), cause, after,
                                          last ? gate.off : 0, std::exchange(gate.leak, 0),
                                          gate.terms[cause]));
      gate.terms.erase(cause);
    }
    result.order.push_back(cause);
  }
  return result;
}

}  // namespace bracket
