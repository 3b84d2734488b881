#include "lib/buckets/cost_shifter.h"

#include <algorithm>

#include "lib/kernel/eliminate.h"
#include "lib/runtime/status.h"

namespace bracket {
namespace {

// SRMP leaves part of a separator's weight behind for each cluster that passes through it, so
// weight crosses a long chain slowly. The first sweeps carry it all the way.
constexpr int kEagerSweeps = 16;

// For each entry of a table over `scope`, its index in a table over `part`. Both ascend.
void MapEntries(std::span<const int> scope, std::span<const int> part, std::span<const int> domains,
                std::vector<uint32_t>& map) {
  map.resize(static_cast<size_t>(TableSize(scope, domains)));
  map[0] = 0;
  size_t count = 1;
  uint32_t stride = 1;
  for (size_t i = scope.size(), j = part.size(); i-- > 0;) {
    const bool shared = j > 0 && part[j - 1] == scope[i];
    const size_t size = domains[scope[i]];
    const uint32_t step = shared ? stride : 0;
    for (size_t entry = count; entry < count * size; ++entry)
      map[entry] = map[entry - count] + step;
    count *= size;
    if (shared) stride *= domains[part[--j]];
  }
}

}  // namespace

absl::Status CostShifter::Reserve(double entries, double links, double tables,
                                  const Resources& resources) {
  const double bytes = 16 * entries + 4 * links + 220 * tables;
  std::optional<Reservation> reservation = Reservation::Make(resources.memory, bytes);
  if (!reservation) return OutOfMemory("cost shifting", bytes, *resources.memory);
  reservation_ = std::move(*reservation);
  clusters_.reserve(static_cast<size_t>(tables));
  values_.reserve(static_cast<size_t>(entries));
  positions_.reserve(static_cast<size_t>(entries));
  indices_.reserve(static_cast<size_t>(links));
  return absl::OkStatus();
}

int CostShifter::AddSeparator(Scope scope) {
  const auto size = static_cast<uint32_t>(TableSize(scope, domains_));
  separators_.push_back({std::move(scope), beliefs_.size(), size});
  beliefs_.resize(beliefs_.size() + size);
  return static_cast<int>(separators_.size()) - 1;
}

void CostShifter::AddCluster(const Factor& table, std::span<const int> separators) {
  const double most = Maximum(table);
  bound_ += most;
  Cluster cluster{table.scope, values_.size()};
  for (uint32_t position = 0; position < table.log_values.size(); ++position) {
    if (table.log_values[position] == kLogZero) continue;
    values_.push_back(table.log_values[position] - most);
    positions_.push_back(position);
  }
  cluster.count = values_.size() - cluster.values;
  for (const int index : separators) {
    Separator& separator = separators_[index];
    separator.links.push_back(static_cast<int>(links_.size()));
    links_.push_back({static_cast<int>(clusters_.size()), index == separators.front(),
                      index == separators.back(), indices_.size(), shifts_.size()});
    shifts_.resize(shifts_.size() + separator.size);
    MapEntries(table.scope, separator.scope, domains_, scratch_);
    indices_.resize(indices_.size() + cluster.count);
    uint32_t* indices = indices_.data() + links_.back().indices;
    for (uint32_t i = 0; i < cluster.count; ++i)
      indices[i] = scratch_[positions_[cluster.values + i]];
  }
  clusters_.push_back(std::move(cluster));
}

absl::StatusOr<CostShifter::Pointer> CostShifter::OnFactors(const FactorGraph& graph,
                                                            const Resources& resources) {
  Pointer shifter(new CostShifter(graph));
  double links = 0;
  for (const Factor& factor : graph.factors) {
    links += static_cast<double>(factor.log_values.size() * factor.scope.size());
  }
  const absl::Status status =
      shifter->Reserve(static_cast<double>(graph.Entries()), links,
                       static_cast<double>(graph.factors.size() + graph.domains.size()), resources);
  if (!status.ok()) return status;
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    shifter->AddSeparator({variable});
  }
  for (const Factor& factor : graph.factors) {
    if (factor.scope.size() != 1) {
      shifter->AddCluster(factor, factor.scope);
      if (shifter->clusters_.size() % 64 == 0 && resources.stop.Reached()) return Stopped();
      continue;
    }
    const double most = Maximum(factor);
    shifter->bound_ += most;
    double* belief = &shifter->beliefs_[shifter->separators_[factor.scope[0]].values];
    for (const double value : factor.log_values)
      *belief++ += value == kLogZero ? value : value - most;
  }
  return shifter;
}

absl::StatusOr<CostShifter::Pointer> CostShifter::OnJoinGraph(const FactorGraph& graph,
                                                              const MiniBucketPlan& plan,
                                                              const Resources& resources) {
  Pointer shifter(new CostShifter(graph));
  double links = 0;
  for (const MiniBucket& node : plan.nodes) {
    const double size = TableSize(node.scope, graph.domains);
    links += size < 0x1p32 ? size * static_cast<double>(node.children.size() + 2) : kInfinity;
  }
  const absl::Status status =
      shifter->Reserve(plan.work + plan.message_entries + plan.shift_entries, links,
                       2.0 * plan.nodes.size(), resources);
  if (!status.ok()) return status;

  std::vector<int> messages(plan.nodes.size());
  std::vector<int> separators;
  std::vector<TableView> inputs;
  const double unit = 0;
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    const bool split = plan.BucketSize(variable) > 1;
    const int matched = shifter->AddSeparator(split ? plan.matched[variable] : Scope{variable});
    for (int index = plan.first[variable]; index < plan.first[variable + 1]; ++index) {
      const MiniBucket& node = plan.nodes[index];
      separators.clear();
      for (const int child : node.children) separators.push_back(messages[child]);
      std::sort(separators.begin(), separators.end());
      if (split || node.parent < 0) separators.push_back(matched);
      if (node.parent >= 0) {
        messages[index] = shifter->AddSeparator({node.scope.begin() + 1, node.scope.end()});
        separators.push_back(messages[index]);
      }
      inputs.assign(node.factors.empty() ? 1 : 0, TableView{{}, &unit});
      for (const int factor : node.factors) inputs.push_back(ViewOf(graph.factors[factor]));
      shifter->AddCluster(EliminateToFactor(graph.domains, inputs, node.scope), separators);
    }
    if (resources.stop.Reached()) return Stopped();
  }
  return shifter;
}

// Moves the cluster's max-marginal to the separator. The cluster's side of the move waits in the
// link's shift until the next pull, so each pull is a single pass.
inline void CostShifter::Pull(int index, double* belief, uint32_t size) {
  const Link& link = links_[index];
  Cluster& cluster = clusters_[link.cluster];
  if (cluster.pending == index && cluster.flat) return;
  double* values = values_.data() + cluster.values;
  double* most = &shifts_[link.shift];
  const uint32_t* to = indices_.data() + link.indices;
  if (cluster.pending == index) {
    for (uint32_t i = 0; i < cluster.count; ++i) values[i] += most[to[i]];
  }
  std::fill_n(most, size, kLogZero);
  if (cluster.pending < 0 || cluster.pending == index) {
    for (uint32_t i = 0; i < cluster.count; ++i) most[to[i]] = std::max(most[to[i]], values[i]);
  } else {
    const double* shift = &shifts_[links_[cluster.pending].shift];
    const uint32_t* from = indices_.data() + links_[cluster.pending].indices;
    for (uint32_t i = 0; i < cluster.count; ++i) {
      const double value = values[i] += shift[from[i]];
      most[to[i]] = std::max(most[to[i]], value);
    }
  }
  for (uint32_t state = 0; state < size; ++state) {
    belief[state] += most[state];
    most[state] = most[state] == kLogZero ? kLogZero : -most[state];
  }
  cluster.pending = index;
  cluster.flat = true;
}

void CostShifter::Visit(const Separator& separator, bool forward, double floor) {
  double* belief = &beliefs_[separator.values];
  const uint32_t size = separator.size;
  int behind = 0;
  int ahead = 0;
  for (const int index : separator.links) {
    Pull(index, belief, size);
    const bool ends = forward ? links_[index].last : links_[index].first;
    const bool starts = forward ? links_[index].first : links_[index].last;
    behind += sweeps_ < kEagerSweeps ? ends : !starts;
    ahead += !ends;
  }
  const double most = *std::max_element(belief, belief + size);
  bound_ += most;
  if (LogBound() <= floor) return;
  const double least = floor - LogBound();
  for (uint32_t state = 0; state < size; ++state) {
    belief[state] -= most;
    if (belief[state] < least) belief[state] = kLogZero;
  }
  if (ahead == 0) return;

  const double share = 1.0 / std::max(ahead, behind);
  for (const int index : separator.links) {
    const Link& link = links_[index];
    if (forward ? link.last : link.first) continue;
    double* shift = &shifts_[link.shift];
    for (uint32_t state = 0; state < size; ++state) shift[state] += share * belief[state];
    clusters_[link.cluster].flat = false;
  }
  const double kept = std::max(0.0, 1 - share * ahead);
  for (uint32_t state = 0; state < size; ++state) {
    belief[state] = belief[state] == kLogZero ? kLogZero : kept * belief[state];
  }
}

void CostShifter::Sweep(const Stop& stop, double floor) {
  size_t unpolled = 0;
  for (size_t step = 0; step < 2 * separators_.size() && LogBound() > floor; ++step) {
    const bool forward = step < separators_.size();
    const Separator& separator = separators_[forward ? step : 2 * separators_.size() - 1 - step];
    Visit(separator, forward, floor);
    unpolled += separator.size * separator.links.size();
    if (unpolled < 2048) continue;
    if (stop.Reached()) return;
    unpolled = 0;
  }
  ++sweeps_;
}

bool CostShifter::Converge(int sweeps, double least_gain, const Stop& stop, double floor) {
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    const double before = LogBound();
    Sweep(stop, floor);
    if (stop.Reached()) return false;
    if (LogBound() <= floor || before - LogBound() < least_gain) return true;
  }
  return false;
}

double CostShifter::PossibleShare() const {
  const auto impossible = std::count(beliefs_.begin(), beliefs_.end(), kLogZero);
  return 1 - static_cast<double>(impossible) / std::max(1.0, static_cast<double>(beliefs_.size()));
}

std::vector<Factor> CostShifter::DeletedStates() const {
  std::vector<std::vector<double>> masks(domains_.size());
  std::vector<uint32_t> states;
  for (const Separator& separator : separators_) {
    const double* belief = &beliefs_[separator.values];
    if (std::find(belief, belief + separator.size, kLogZero) == belief + separator.size) continue;
    for (const int& variable : separator.scope) {
      MapEntries(separator.scope, {&variable, 1}, domains_, states);
      std::vector<double> mask(domains_[variable], kLogZero);
      for (uint32_t i = 0; i < separator.size; ++i) {
        if (belief[i] != kLogZero) mask[states[i]] = 0;
      }
      if (std::count(mask.begin(), mask.end(), kLogZero) == 0) continue;
      masks[variable].resize(mask.size());
      for (size_t state = 0; state < mask.size(); ++state) masks[variable][state] += mask[state];
    }
  }
  std::vector<Factor> deletions;
  for (int variable = 0; variable < masks.size(); ++variable) {
    if (!masks[variable].empty()) deletions.push_back({{variable}, std::move(masks[variable])});
  }
  return deletions;
}

FactorGraph CostShifter::Result() const {
  FactorGraph graph{domains_, {}, LogBound()};
  graph.factors.reserve(separators_.size() + clusters_.size());
  for (const Separator& separator : separators_) {
    const double* belief = &beliefs_[separator.values];
    const bool idle = std::all_of(belief, belief + separator.size, [](double v) { return v == 0; });
    if (idle && separator.scope.size() > 1) continue;
    graph.factors.push_back({separator.scope, {belief, belief + separator.size}});
  }
  for (const Cluster& cluster : clusters_) {
    const auto size = static_cast<size_t>(TableSize(cluster.scope, domains_));
    Factor factor{cluster.scope, std::vector<double>(size, kLogZero)};
    for (uint32_t i = 0; i < cluster.count; ++i) {
      double value = values_[cluster.values + i];
      if (cluster.pending >= 0) {
        const Link& link = links_[cluster.pending];
        value += shifts_[link.shift + indices_[link.indices + i]];
      }
      factor.log_values[positions_[cluster.values + i]] = value;
    }
    graph.factors.push_back(std::move(factor));
  }
  return graph;
}

}  // namespace bracket
