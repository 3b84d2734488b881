#include "lib/simplify/editor.h"

#include <algorithm>
#include <array>

#include "absl/hash/hash.h"
#include "lib/kernel/eliminate.h"

namespace bracket {
namespace {

void AddTo(std::vector<double>& sums, const std::vector<double>& terms) {
  for (size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
}

}  // namespace

void Editor::Queue::Push(int item) {
  if (item >= queued_.size()) queued_.resize(2 * item + 64);
  if (queued_[item]) return;
  queued_[item] = true;
  items_.push_back(item);
}

std::optional<int> Editor::Queue::Pop() {
  if (items_.empty()) return std::nullopt;
  const int item = items_.front();
  items_.pop_front();
  queued_[item] = false;
  return item;
}

Editor::Editor(FactorGraph graph)
    : domains_(std::move(graph.domains)),
      present_(domains_.size()),
      wanted_(domains_.size()),
      unaries_(domains_.size()),
      factors_of_(domains_.size()),
      log_constant_(graph.log_constant) {
  for (int variable = 0; variable < variable_count(); ++variable) {
    if (domains_[variable] == 1) continue;
    present_[variable] = true;
    unaries_[variable].resize(domains_[variable]);
    changed_variables_.Push(variable);
  }
  factors_.reserve(graph.factors.size());
  by_scope_.reserve(graph.factors.size());
  for (Factor& factor : graph.factors) Add(std::move(factor));
}

const std::vector<int>& Editor::FactorsOf(int variable) {
  std::erase_if(factors_of_[variable], [&](int index) { return factors_[index].scope.empty(); });
  return factors_of_[variable];
}

std::optional<Scope> Editor::Neighbours(int variable, int most) {
  Scope neighbours;
  for (const int index : factors_of_[variable]) {
    for (const int other : factors_[index].scope) {
      const auto place = std::lower_bound(neighbours.begin(), neighbours.end(), other);
      if (other == variable || (place != neighbours.end() && *place == other)) continue;
      if (neighbours.size() == most) return std::nullopt;
      neighbours.insert(place, other);
    }
  }
  return neighbours;
}

void Editor::Touch(int index) {
  changed_factors_.Push(index);
  for (const int variable : factors_[index].scope) changed_variables_.Push(variable);
}

void Editor::Add(Factor factor) {
  if (factor.scope.empty()) {
    log_constant_ += factor.log_values[0];
    return;
  }
  if (factor.scope.size() == 1) {
    AddTo(unaries_[factor.scope[0]], factor.log_values);
    changed_variables_.Push(factor.scope[0]);
    return;
  }
  const auto [entry, fresh] = by_scope_.try_emplace(absl::HashOf(factor.scope), factor_count());
  if (!fresh && factors_[entry->second].scope == factor.scope) {
    AddTo(factors_[entry->second].log_values, factor.log_values);
  } else {
    entry->second = factor_count();
    for (const int variable : factor.scope) factors_of_[variable].push_back(factor_count());
    factors_.push_back(std::move(factor));
  }
  Touch(entry->second);
}

Factor Editor::Take(int index) {
  for (const int variable : factors_[index].scope) changed_variables_.Push(variable);
  return std::exchange(factors_[index], {});
}

void Editor::Absorb(int index, int into) {
  const Factor narrow = Take(index);
  const std::array views = {ViewOf(factors_[into]), ViewOf(narrow)};
  factors_[into] = EliminateToFactor(domains_, views, factors_[into].scope);
  Touch(into);
}

std::vector<Factor> Editor::TakeAll(int variable) {
  std::vector<Factor> taken;
  taken.reserve(FactorsOf(variable).size() + 1);
  taken.push_back({{variable}, std::exchange(unaries_[variable], {})});
  for (const int index : std::exchange(factors_of_[variable], {})) taken.push_back(Take(index));
  return taken;
}

std::vector<Factor> Editor::Rewrite(int variable, int leader, std::span<const int> states) {
  std::vector<Factor> factors = TakeAll(variable);
  for (Factor& factor : factors) {
    reindexer_.Start(factor, domains_);
    for (int position = 0; position < factor.scope.size(); ++position) {
      if (factor.scope[position] != variable) {
        reindexer_.Rename(position, factor.scope[position]);
      } else if (leader < 0) {
        reindexer_.Fix(position, states[0]);
      } else {
        reindexer_.Follow(position, leader, states);
      }
    }
    factor = reindexer_.Finish();
  }
  return factors;
}

void Editor::Keep(int variable, std::vector<int> states) {
  if (states.size() == domains_[variable]) return;
  if (states.empty()) {
    log_constant_ = kLogZero;
    return;
  }
  present_[variable] = states.size() > 1;
  std::vector<Factor> factors = Rewrite(variable, present_[variable] ? variable : -1, states);
  const int size_before = std::exchange(domains_[variable], static_cast<int>(states.size()));
  if (present_[variable]) unaries_[variable].resize(states.size());
  for (Factor& factor : factors) Add(std::move(factor));
  trail_.steps.emplace_back(Trail::Restriction{variable, size_before, std::move(states)});
}

void Editor::Substitute(int variable, int leader, std::vector<int> states) {
  present_[variable] = false;
  if (wanted_[variable]) Want(leader);
  for (Factor& factor : Rewrite(variable, leader, states)) Add(std::move(factor));
  trail_.steps.emplace_back(Trail::Substitution{variable, leader, std::move(states)});
}

void Editor::Eliminate(int variable, Reduction reduction) {
  Scope scope = *Neighbours(variable, variable_count());
  std::vector<Factor> factors = TakeAll(variable);
  present_[variable] = false;
  std::vector<TableView> views;
  views.reserve(factors.size());
  for (const Factor& factor : factors) views.push_back(ViewOf(factor));
  Add(EliminateToFactor(domains_, views, std::move(scope), reduction));
  trail_.steps.emplace_back(Trail::Elimination{variable, std::move(factors)});
}

std::optional<int> Editor::NextChangedFactor() {
  std::optional<int> index;
  while ((index = changed_factors_.Pop()) && factors_[*index].scope.empty()) continue;
  return index;
}

std::optional<int> Editor::NextChangedVariable() {
  std::optional<int> variable;
  while ((variable = changed_variables_.Pop()) && !present_[*variable]) continue;
  return variable;
}

Simplified Editor::Finish() && {
  Simplified result{{{}, {}, static_cast<double>(log_constant_)}, std::move(trail_)};
  result.trail.final_domains = domains_;
  if (impossible()) return result;
  FactorGraph& graph = result.graph;
  std::vector<int> numbers(domains_.size());
  for (int variable = 0; variable < variable_count(); ++variable) {
    if (!present_[variable]) continue;
    numbers[variable] = graph.variable_count();
    graph.domains.push_back(domains_[variable]);
    graph.factors.push_back({{numbers[variable]}, std::move(unaries_[variable])});
    result.trail.survivors.push_back(variable);
  }
  for (Factor& factor : factors_) {
    if (factor.scope.empty()) continue;
    for (int& variable : factor.scope) variable = numbers[variable];
    graph.factors.push_back(std::move(factor));
  }
  return result;
}

}  // namespace bracket
