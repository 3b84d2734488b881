#include "lib/search/neighbourhood_search.h"

#include <algorithm>
#include <numeric>

#include "lib/order/order_search.h"
#include "lib/search/aobb.h"

namespace bracket {
namespace {

// Stands in for a zero that the assignment hits now, so that zeros can be left one at a time.
constexpr double kViolation = -1e4;
constexpr double kNoise = 1e-8;

}  // namespace

NeighbourhoodSearch::NeighbourhoodSearch(const FactorGraph& graph, uint64_t seed)
    : graph_(graph),
      factors_of_(FactorsByVariable(graph)),
      random_(seed),
      places_(graph.domains.size(), -1),
      visits_(graph.domains.size()) {}

void NeighbourhoodSearch::ClearRegion() {
  for (const int variable : region_) places_[variable] = -1;
  region_.clear();
  choices_.clear();
}

void NeighbourhoodSearch::Free(int variable, std::vector<int> states) {
  places_[variable] = static_cast<int>(region_.size());
  region_.push_back(variable);
  choices_.push_back(std::move(states));
}

void NeighbourhoodSearch::ChooseRegion() {
  ClearRegion();
  const int count = graph_.variable_count();
  const int size = std::min(count, static_cast<int>(size_));
  const auto add = [&](int variable) {
    if (places_[variable] >= 0 || region_.size() == size) return;
    std::vector<int> states(graph_.domains[variable]);
    std::iota(states.begin(), states.end(), 0);
    Free(variable, std::move(states));
    ++visits_[variable];
  };
  // A ball suits lattices. Taking few neighbours at a time gives a thin region in a dense graph.
  const int fan_out = random_.Below(3) == 0 ? 2 + random_.Below(3) : count;
  for (size_t next = 0; region_.size() < size; ++next) {
    while (next == region_.size()) {
      int start = random_.Below(count);
      for (int draw = 0; draw < 4; ++draw) {
        const int other = random_.Below(count);
        if (visits_[other] < visits_[start]) start = other;
      }
      add(start);
    }
    const std::vector<int>& factors = factors_of_[region_[next]];
    const int listed = static_cast<int>(factors.size());
    const size_t enough = std::min<size_t>(size, region_.size() + fan_out);
    for (int i = 0, first = random_.Below(listed); i < listed && region_.size() < enough; ++i) {
      for (const int variable : graph_.factors[factors[(first + i) % listed]].scope) add(variable);
    }
  }
}

FactorGraph NeighbourhoodSearch::Subproblem(const Assignment& assignment) {
  FactorGraph part;
  for (const std::vector<int>& states : choices_)
    part.domains.push_back(static_cast<int>(states.size()));
  for (const int variable : region_) {
    for (const int index : factors_of_[variable]) {
      const Factor& factor = graph_.factors[index];
      const auto freed = [&](int other) { return places_[other] >= 0; };
      if (*std::find_if(factor.scope.begin(), factor.scope.end(), freed) != variable) continue;
      reindexer_.Start(factor, graph_.domains);
      for (int position = 0; position < factor.scope.size(); ++position) {
        const int other = factor.scope[position];
        if (freed(other)) {
          reindexer_.Follow(position, places_[other], choices_[places_[other]]);
        } else {
          reindexer_.Fix(position, assignment[other]);
        }
      }
      std::vector<double>& values = part.factors.emplace_back(reindexer_.Finish()).log_values;
      if (factor.log_values[TableIndex(factor.scope, graph_.domains, assignment)] == kLogZero) {
        std::replace(values.begin(), values.end(), kLogZero, kViolation);
      }
    }
  }
  // A trace of noise picks among tied optima at random, so the search drifts along plateaus.
  for (int place = 0; place < region_.size(); ++place) {
    Factor& noise =
        part.factors.emplace_back(Factor{{place}, std::vector<double>(part.domains[place])});
    for (double& value : noise.log_values) value = kNoise * random_.Uniform();
  }
  return Condition(part, {});  // merges the many unary tables of the boundary
}

bool NeighbourhoodSearch::Resolve(Assignment& assignment, double effort,
                                  const Resources& resources) {
  const FactorGraph part = Subproblem(assignment);
  OrderSearch orders(part, random_.Next(), resources.stop);
  orders.Improve(std::min(effort, orders.best().total_size) / 8, resources.stop);
  const std::vector<int>& order = orders.best().variables;
  const auto ordered = std::make_shared<FactorGraph>(Renumber(part, order));
  const BucketLimits limits{.entries = orders.best().total_size <= effort
                                           ? kInfinity
                                           : 4 * effort / static_cast<double>(order.size())};
  std::optional<MiniBucketPlan> plan = PlanMiniBuckets(*ordered, limits, resources.stop);
  if (!plan) return false;
  auto built = MiniBucketTree::Build(ordered, std::move(*plan), Relaxation::kMax, true, resources);
  if (!built.ok()) return false;
  const std::shared_ptr<const MiniBucketTree> tree = std::move(*built);

  Assignment current;
  for (const int place : order) {
    const std::vector<int>& states = choices_[place];
    current.push_back(static_cast<int>(
        std::find(states.begin(), states.end(), assignment[region_[place]]) - states.begin()));
  }
  double weight = ordered->LogWeight(current);

  const auto consider = [&](const Assignment& candidate) {
    const double value = ordered->LogWeight(candidate);
    if (value < weight) return;
    if (value > weight + kNoise * static_cast<double>(order.size())) fruitless_ = 0;
    weight = value;
    for (size_t i = 0; i < order.size(); ++i)
      assignment[region_[order[i]]] = choices_[order[i]][candidate[i]];
  };
  consider(tree->Decode());
  if (tree->LogBound() <= weight + 1e-9) return true;
  Aobb search(std::make_shared<SearchSpace>(tree), resources.memory, effort);
  search.Start(weight + 1e-9);
  const bool finished = search.Run(resources.stop, 2 * effort) == SearchProgress::kFinished;
  for (const Assignment& found : search.Assignments()) consider(found);
  return finished;
}

void NeighbourhoodSearch::MixWithRival(Assignment& assignment, const Resources& resources) {
  ClearRegion();
  for (int variable = 0; variable < rival_.size(); ++variable) {
    if (rival_[variable] != assignment[variable])
      Free(variable, {assignment[variable], rival_[variable]});
  }
  if (!region_.empty())
    Resolve(assignment, effort_ + 1e4 * static_cast<double>(region_.size()), resources);
  rival_.clear();
}

// Every effort up to the highest so far gets about the same time, in turn.
void NeighbourhoodSearch::RaiseEffort() {
  effort_spent_ += effort_;
  if (effort_spent_ < highest_effort_ / 4) return;
  effort_spent_ = 0;
  effort_ *= 2;
  if (effort_ <= highest_effort_) return;
  highest_effort_ = std::min(4 * highest_effort_, 1e8);
  effort_ = kLeastEffort;
}

void NeighbourhoodSearch::Step(Assignment& assignment, const Resources& resources) {
  constexpr double kFruitlessCovers = 5;
  const double count = graph_.variable_count();
  ChooseRegion();
  const bool finished = Resolve(rival_.empty() ? assignment : rival_, effort_, resources);
  // A region's fixed costs should not dwarf the effort.
  size_ = std::clamp(finished ? 1.06 * size_ + 0.5 : 0.88 * size_, 1.0,
                     std::max(1.0, std::min(count, effort_ / 300)));
  fruitless_ += static_cast<double>(region_.size());
  if (fruitless_ < kFruitlessCovers * count) return;
  fruitless_ = 0;
  if (rival_.empty()) {
    for (const int size : graph_.domains) rival_.push_back(random_.Below(size));
  } else {
    MixWithRival(assignment, resources);
    RaiseEffort();
  }
}

}  // namespace bracket
