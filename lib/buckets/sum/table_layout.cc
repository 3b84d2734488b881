#include "lib/buckets/sum/table_layout.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/kernel/eliminate.h"

namespace bracket {
namespace {

bool Has(std::span<const int> variables, int variable) {
  return std::find(variables.begin(), variables.end(), variable) != variables.end();
}

std::vector<int> Without(std::vector<int> variables, std::span<const int> unwanted) {
  std::erase_if(variables, [&](int variable) { return Has(unwanted, variable); });
  return variables;
}

}  // namespace

int64_t TableLayout::StrideOf(int variable) const {
  const auto place = std::lower_bound(scope.begin(), scope.end(), variable);
  return place != scope.end() && *place == variable ? strides[place - scope.begin()] : 0;
}

bool TableLayout::HasAnyOf(std::span<const int> variables) const {
  return std::any_of(variables.begin(), variables.end(),
                     [&](int variable) { return Has(scope, variable); });
}

LayoutPlanner::LayoutPlanner(std::span<const int> domains, std::vector<int> last_steps)
    : domains_(domains), last_steps_(std::move(last_steps)) {}

double LayoutPlanner::Padded(std::span<const int> lanes) const {
  return lanes.empty() ? 1 : std::ceil(TableSize(lanes, domains_) / width_) * width_;
}

std::vector<int> LayoutPlanner::LongestLived(std::vector<int> candidates) const {
  std::sort(candidates.begin(), candidates.end(), [&](int a, int b) {
    return std::pair(last_steps_[a], a) > std::pair(last_steps_[b], b);
  });
  for (size_t count = 1; count < candidates.size(); ++count) {
    const std::span<const int> lanes(candidates.data(), count);
    const double size = TableSize(lanes, domains_);
    if (size >= 8 && Padded(lanes) <= 1.15 * size) candidates.resize(count);
  }
  return candidates;
}

std::vector<int> LayoutPlanner::ChooseLanes(const TableLayout& x, const TableLayout& y,
                                            const Scope& out) const {
  // Costs are in scalar products.
  constexpr double kCopy = 2.5;
  constexpr double kExtraStep = 200;
  if (TableSize(x.scope, domains_) * TableSize(y.scope, domains_) <= kExtraStep) return {};
  const Scope joint = UnionOf(x.scope, y.scope);
  const double products = TableSize(joint, domains_);
  if (products <= kExtraStep || width_ == 1) return {};
  const double result = TableSize(out, domains_);
  std::vector<int> best;
  double least = products + (1 + kCopy / 2) * result;
  const auto consider = [&](std::vector<int> lanes) {
    const size_t summed = Without(lanes, out).size();
    const double size = TableSize(lanes, domains_);
    if (size == 1 || (summed != 0 && summed != lanes.size())) return;
    if (summed != 0 && !(x.HasAnyOf(lanes) && y.HasAnyOf(lanes))) return;
    const double waste = Padded(lanes) / size;
    double cost = products * waste / width_;
    cost += result * (summed != 0 ? 3 + kCopy / 2 : 2 * waste - 1.5 + 2 / size);
    for (const TableLayout* input : {&x, &y}) {
      if (input->lanes == lanes || !input->HasAnyOf(lanes)) continue;
      cost +=
          kExtraStep + kCopy * Padded(lanes) * TableSize(Without(input->scope, lanes), domains_);
    }
    if (cost >= least) return;
    least = cost;
    best = std::move(lanes);
  };
  const Scope shared = IntersectionOf(x.scope, y.scope);
  consider(x.lanes);
  consider(y.lanes);
  for (const TableLayout* input : {&x, &y}) {
    const Scope kept = IntersectionOf(input->scope, out);
    consider(LongestLived(kept));
    consider(LongestLived(Without(kept, shared)));
  }
  consider(LongestLived(IntersectionOf(shared, out)));
  consider(LongestLived(Without(shared, out)));
  return best;
}

TableLayout LayoutPlanner::Lay(const Scope& scope, const std::vector<int>& lanes) const {
  std::vector<int> others = Without(scope, lanes);
  TableLayout layout{others, {}, lanes};
  layout.scope.insert(layout.scope.end(), lanes.begin(), lanes.end());
  std::sort(layout.scope.begin(), layout.scope.end());
  layout.strides.resize(layout.scope.size());
  const auto append = [&](int variable) {
    const auto place = std::lower_bound(layout.scope.begin(), layout.scope.end(), variable);
    layout.strides[place - layout.scope.begin()] = layout.entries;
    layout.entries *= domains_[variable];
  };
  for (const int variable : lanes) append(variable);
  const auto padded = static_cast<int64_t>(Padded(lanes));
  layout.padded = std::exchange(layout.entries, padded) != padded;
  std::sort(others.begin(), others.end(), [&](int a, int b) {
    return std::pair(last_steps_[a], a) < std::pair(last_steps_[b], b);
  });
  for (const int variable : others) append(variable);
  return layout;
}

std::vector<PairSum::Axis> LayoutPlanner::AxesOf(const TableLayout& x, const TableLayout& y,
                                                 const TableLayout& out,
                                                 const std::vector<int>& lanes) const {
  std::vector<PairSum::Axis> axes;
  axes.reserve(x.scope.size() + y.scope.size() + out.scope.size() + 1);
  for (const TableLayout* table : {&x, &y, &out}) {
    for (const int variable : table->scope) {
      const Offsets stride{x.StrideOf(variable), y.StrideOf(variable), out.StrideOf(variable)};
      const TableLayout* first = stride.x != 0 ? &x : stride.y != 0 ? &y : &out;
      if (table == first && !Has(lanes, variable)) axes.push_back({domains_[variable], stride});
    }
  }
  axes.push_back({static_cast<int64_t>(Padded(lanes)),
                  {x.HasAnyOf(lanes), y.HasAnyOf(lanes), out.HasAnyOf(lanes)}});
  return axes;
}

}  // namespace bracket
