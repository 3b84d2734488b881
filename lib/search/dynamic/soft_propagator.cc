#include "lib/search/dynamic/soft_propagator.h"

#include <algorithm>
#include <utility>

namespace bracket {

SoftPropagator::SoftPropagator(const FactorGraph& graph, std::vector<int> rank)
    : rank_(std::move(rank)), free_count_(graph.variable_count()) {
  for (const int size : graph.domains) {
    const int variable = static_cast<int>(variables_.size());
    variables_.push_back(
        {.first = static_cast<int>(live_.size()), .size = size, .place = variable});
    for (int state = 0; state < size; ++state) live_.push_back(state);
    free_.push_back(variable);
    least_.resize(std::max<size_t>(least_.size(), size));
  }
  unary_.resize(live_.size());
  costs_.reserve(graph.Entries());
  long double ceiling = graph.log_constant;
  for (const Factor& factor : graph.factors) {
    const double most = Maximum(factor);
    ceiling += most;
    const auto cost = [&](double value) { return value == kLogZero ? kInfinity : most - value; };
    const int arity = static_cast<int>(factor.scope.size());
    if (arity == 1) {
      double* unary = &unary_[variables_[factor.scope[0]].first];
      for (const double value : factor.log_values) *unary++ += cost(value);
    }
    if (arity < 2) continue;
    tables_.push_back({costs_.size(), static_cast<int>(seats_.size()), arity, arity});
    for (const double value : factor.log_values) costs_.push_back(cost(value));
    tuple_.resize(std::max<size_t>(tuple_.size(), arity));
    int stride = static_cast<int>(factor.log_values.size());
    for (const int variable : factor.scope) {
      Variable& member = variables_[variable];
      member.seats.push_back(static_cast<int>(seats_.size()));
      ++member.degree;
      stride /= member.size;
      seats_.push_back({static_cast<int>(tables_.size()) - 1, variable, member.first, stride,
                        moved_.size(), residues_.size()});
      moved_.resize(moved_.size() + member.size);
      residues_.resize(residues_.size() + static_cast<size_t>(member.size) * arity);
    }
  }
  cursor_.resize(tuple_.size());
  log_ceiling_ = static_cast<double>(ceiling);
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    Settle(variable);
    Enqueue(variable, kShrunk, shrunk_);
    Raised(variable);
  }
}

bool SoftPropagator::Enqueue(int variable, Queue queue, std::vector<int>& list) {
  uint8_t& queues = variables_[variable].queues;
  if ((queues & queue) != 0) return false;
  queues |= queue;
  list.push_back(variable);
  return true;
}

void SoftPropagator::Raised(int variable) {
  if (Enqueue(variable, kRaised, raised_)) {
    std::push_heap(raised_.begin(), raised_.end(),
                   [&](int a, int b) { return rank_[a] < rank_[b]; });
  }
  Enqueue(variable, kSuspect, suspects_);
}

void SoftPropagator::RemoveAt(int variable, int place) {
  Variable& info = variables_[variable];
  int* live = &live_[info.first];
  if (unary_[info.first + live[place]] <= negligible_) Raised(variable);
  Set(unary_[info.first + live[place]], kInfinity);
  std::swap(live[place], live[info.size - 1]);
  Set(info.size, info.size - 1);
  Enqueue(variable, kShrunk, shrunk_);
}

void SoftPropagator::Settle(int variable) {
  const Variable& info = variables_[variable];
  double* unary = &unary_[info.first];
  double least = kInfinity;
  for (const int state : States(variable)) least = std::min(least, unary[state]);
  if (!(bound_ + least < budget_)) {
    failed_ = true;
    return;
  }
  for (int place = info.size; place-- > 0;) {
    const int state = live_[info.first + place];
    if (!(bound_ + unary[state] < budget_)) {
      RemoveAt(variable, place);
    } else if (least != 0) {
      Set(unary[state], unary[state] - least);
    }
  }
  if (least != 0) Set(bound_, bound_ + least);
}

void SoftPropagator::Restrict(int variable, Range states, bool inside) {
  for (int place = variables_[variable].size; place-- > 0;) {
    const int state = States(variable)[place];
    if ((state >= states.first && state <= states.last) != inside) RemoveAt(variable, place);
  }
  Settle(variable);
}

int SoftPropagator::Cheapest(int variable) const {
  const std::span<const int> states = States(variable);
  return *std::min_element(states.begin(), states.end(),
                           [&](int a, int b) { return Cost(variable, a) < Cost(variable, b); });
}

int SoftPropagator::Support(int variable) const {
  const int support = variables_[variable].support;
  return Cost(variable, support) <= negligible_ ? support : Cheapest(variable);
}

// Calls visit(cost in the factor, the other variables' own costs) for each live tuple that has
// `state` at position `held`, with the tuple in tuple_, until it returns false.
template <int kArity, typename Visit>
void SoftPropagator::ForEachTuple(const Table& table, int held, int state, Visit visit) {
  const int arity = kArity > 0 ? kArity : table.arity;
  const Seat* seats = &seats_[table.seats];
  const int inner = held == arity - 1 ? arity - 2 : arity - 1;
  const Seat& last = seats[inner];
  const std::span<const int> last_states = States(last.variable);
  int* tuple = tuple_.data();
  for (int i = 0; i < arity; ++i) cursor_[i] = 0;
  tuple[held] = state;
  for (int carry = 0; carry < arity;) {
    const double* costs = &costs_[table.costs + static_cast<size_t>(state) * seats[held].stride];
    double moved = moved_[seats[held].moved + state];
    double others = 0;
    for (int i = 0; i < arity && kArity != 2; ++i) {
      if (i == held || i == inner) continue;
      tuple[i] = live_[seats[i].first + cursor_[i]];
      costs += static_cast<size_t>(tuple[i]) * seats[i].stride;
      moved += moved_[seats[i].moved + tuple[i]];
      others += unary_[seats[i].first + tuple[i]];
    }
    for (const int other : last_states) {
      tuple[inner] = other;
      const double cost =
          costs[static_cast<size_t>(other) * last.stride] - (moved + moved_[last.moved + other]);
      if (!visit(cost, others + unary_[last.first + other])) return;
    }
    if (kArity == 2) return;
    for (carry = 0; carry < arity; ++carry) {
      if (carry == held || carry == inner) continue;
      if (++cursor_[carry] < variables_[seats[carry].variable].size) break;
      cursor_[carry] = 0;
    }
  }
}

template <int kArity>
double SoftPropagator::LeastCost(int seat, int state, bool full) {
  const Table& table = tables_[seats_[seat].table];
  const int arity = kArity > 0 ? kArity : table.arity;
  const Seat* seats = &seats_[table.seats];
  const int held = seat - table.seats;
  int* residue = &residues_[seats[held].residues + static_cast<size_t>(state) * arity];
  residue[held] = state;
  size_t entry = table.costs;
  double moved = 0;
  double own = 0;
  for (int i = 0; i < arity; ++i) {
    entry += static_cast<size_t>(residue[i]) * seats[i].stride;
    moved += moved_[seats[i].moved + residue[i]];
    own += i == held ? 0 : unary_[seats[i].first + residue[i]];
  }
  const double enough = table.free > 1 ? negligible_ : -kInfinity;
  if (own < kInfinity && costs_[entry] - moved + (full ? own : 0) <= enough) return 0;

  double least = kInfinity;
  ForEachTuple<kArity>(table, held, state, [&](double cost, double others) {
    if (full) cost += others;
    if (cost >= least) return true;
    least = cost;
    for (int i = 0; i < arity; ++i) residue[i] = tuple_[i];
    return cost > enough;
  });
  return least <= enough ? 0 : least;
}

double SoftPropagator::LeastCost(int seat, int state, bool full) {
  const int arity = tables_[seats_[seat].table].arity;
  return arity == 2   ? LeastCost<2>(seat, state, full)
         : arity == 3 ? LeastCost<3>(seat, state, full)
                      : LeastCost<0>(seat, state, full);
}

// Moves into the factor no more of the other variables' costs than least_ needs.
void SoftPropagator::Extend(int seat) {
  const Table& table = tables_[seats_[seat].table];
  const int target = seat - table.seats;
  for (int held = 0; held < table.arity; ++held) {
    const Seat& source = seats_[table.seats + held];
    if (held == target) continue;
    for (const int state : States(source.variable)) {
      double& own = unary_[source.first + state];
      if (own <= 0) continue;
      double needed = 0;
      const auto visit = [&](double cost, double) {
        double lack = least_[tuple_[target]] - cost;
        for (int later = held + 1; later < table.arity; ++later) {
          if (later != target) lack -= unary_[seats_[table.seats + later].first + tuple_[later]];
        }
        needed = std::max(needed, lack);
        return needed < own;
      };
      table.arity == 2 ? ForEachTuple<2>(table, held, state, visit)
                       : ForEachTuple<0>(table, held, state, visit);
      if (needed == 0) continue;
      needed = std::min(needed, own);
      Set(moved_[source.moved + state], moved_[source.moved + state] - needed);
      Set(own, own - needed);
    }
  }
}

void SoftPropagator::Project(int seat, bool full) {
  const Seat& target = seats_[seat];
  const Variable& info = variables_[target.variable];
  bool moves = false;
  bool raised = false;
  for (int place = info.size; place-- > 0;) {
    const int state = live_[info.first + place];
    const double least = least_[state] = LeastCost(seat, state, full);
    if (least == 0) continue;
    culprit_ = target.table;
    moves = true;
    if (!(bound_ + (unary_[info.first + state] + least) < budget_))
      RemoveAt(target.variable, place);
  }
  if (!moves) return;
  if (full && info.size > 0) Extend(seat);
  for (const int state : States(target.variable)) {
    if (least_[state] == 0) continue;
    double& own = unary_[info.first + state];
    raised |= own <= negligible_;
    Set(moved_[target.moved + state], moved_[target.moved + state] + least_[state]);
    Set(own, own + least_[state]);
  }
  if (raised) Raised(target.variable);
  Settle(target.variable);
}

void SoftPropagator::OnShrunk(int variable) {
  Variable& info = variables_[variable];
  const bool fixed = info.size == 1 && Free(variable);
  if (fixed) {
    const int other = free_[free_count_ - 1];
    std::swap(free_[info.place], free_[free_count_ - 1]);
    std::swap(info.place, variables_[other].place);
    Set(free_count_, free_count_ - 1);
  }
  for (const int own_seat : info.seats) {
    Table& table = tables_[seats_[own_seat].table];
    if (table.free < 2) continue;
    if (fixed) Set(table.free, table.free - 1);
    for (int seat = table.seats; seat < table.seats + table.arity && !failed_; ++seat) {
      const int other = seats_[seat].variable;
      if (seat == own_seat || !Free(other)) continue;
      Project(seat, false);
      if (table.free == 1) Set(variables_[other].degree, variables_[other].degree - 1);
      if (fixed && table.free > 1) Raised(other);
    }
    if (failed_) return;
  }
}

void SoftPropagator::OnRaised(int variable) {
  for (const int own_seat : variables_[variable].seats) {
    const Table& table = tables_[seats_[own_seat].table];
    if (table.free < 2) continue;
    int lowest = own_seat;
    for (int seat = table.seats; seat < table.seats + table.arity; ++seat) {
      const int other = seats_[seat].variable;
      if (rank_[other] < rank_[seats_[lowest].variable] && Free(other)) lowest = seat;
    }
    if (lowest != own_seat) Project(lowest, true);
    if (failed_) return;
  }
}

// If every state costs something together with its neighbours, moves all that to the variable.
void SoftPropagator::GatherAt(int variable) {
  Variable& info = variables_[variable];
  if (info.futile == propagations_) return;
  const auto affordable = [&](int state) {
    return Cost(variable, state) <= negligible_ &&
           std::none_of(info.seats.begin(), info.seats.end(), [&](int seat) {
             return tables_[seats_[seat].table].free > 1 && LeastCost(seat, state, true) > 0;
           });
  };
  if (affordable(info.support)) return;
  for (const int state : States(variable)) {
    if (state == info.support || !affordable(state)) continue;
    info.support = state;
    return;
  }
  const double before = bound_;
  for (const int seat : info.seats) {
    if (tables_[seats_[seat].table].free > 1 && !failed_) Project(seat, true);
  }
  // Factors that share a neighbour can promise its cost twice.
  if (bound_ <= before + negligible_) info.futile = propagations_;
}

bool SoftPropagator::Propagate(double budget, const Stop& stop) {
  ++propagations_;
  budget_ = budget;
  // Costs are real, so ignoring small ones is what makes propagation end.
  negligible_ = std::max(1e-9, 1e-3 * std::min(budget - bound_, 1.0));
  const auto take = [&](Queue queue, std::vector<int>& list) {
    const int variable = list.back();
    list.pop_back();
    variables_[variable].queues &= ~queue;
    return variable;
  };
  failed_ |= !(bound_ < budget);
  // With no budget, only zeros can prune.
  const bool soft = budget < kInfinity;
  double pruned_at = -1;
  for (int64_t step = 1; !failed_; ++step) {
    if (step % 256 == 0 && stop.Reached()) return false;
    if (!shrunk_.empty()) {
      OnShrunk(take(kShrunk, shrunk_));
    } else if (!raised_.empty() && soft) {
      std::pop_heap(raised_.begin(), raised_.end(),
                    [&](int a, int b) { return rank_[a] < rank_[b]; });
      if (const int variable = take(kRaised, raised_); Free(variable)) OnRaised(variable);
    } else if (!doubted_.empty()) {
      if (const int variable = take(kDoubted, doubted_); Free(variable)) GatherAt(variable);
    } else if (pruned_at != bound_) {
      pruned_at = bound_;
      for (const int variable : FreeVariables()) {
        // A variable that is on its own takes its best state.
        if (variables_[variable].degree == 0) {
          const int best = Cheapest(variable);
          Restrict(variable, {best, best}, /*inside=*/true);
        } else {
          Settle(variable);
        }
      }
    } else if (!suspects_.empty() && soft) {
      while (!suspects_.empty()) {
        const int variable = take(kSuspect, suspects_);
        if (!Free(variable)) continue;
        for (const int own_seat : variables_[variable].seats) {
          const Table& table = tables_[seats_[own_seat].table];
          for (int seat = table.seats; seat < table.seats + table.arity && table.free > 1; ++seat) {
            Enqueue(seats_[seat].variable, kDoubted, doubted_);
          }
        }
      }
    } else {
      return true;
    }
  }
  for (int i = 0; culprit_ >= 0 && i < tables_[culprit_].arity; ++i) {
    ++variables_[seats_[tables_[culprit_].seats + i].variable].blame;
  }
  return false;
}

void SoftPropagator::Undo(Mark mark) {
  for (; real_trail_.size() > mark.reals; real_trail_.pop_back()) {
    *real_trail_.back().first = real_trail_.back().second;
  }
  for (; integer_trail_.size() > mark.integers; integer_trail_.pop_back()) {
    *integer_trail_.back().first = integer_trail_.back().second;
  }
  for (std::vector<int>* list : {&shrunk_, &raised_, &suspects_, &doubted_}) {
    for (const int variable : *list) variables_[variable].queues = 0;
    list->clear();
  }
  failed_ = false;
  culprit_ = -1;
}

}  // namespace bracket
