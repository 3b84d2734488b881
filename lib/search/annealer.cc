#include "lib/search/annealer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "lib/kernel/slice.h"

namespace bracket {
namespace {

constexpr int kThresholds = 1 << 10;

}  // namespace

double Annealer::Bytes(const FactorGraph& graph) {
  return 1.5 * static_cast<double>(graph.Bytes());
}

Annealer::Annealer(const FactorGraph& graph, uint64_t seed)
    : graph_(graph),
      random_(seed),
      first_membership_(graph.domains.size() + 2),
      first_state_{0},
      states_(graph.domains.size()) {
  for (const int size : graph.domains) first_state_.push_back(first_state_.back() + size);
  fields_.resize(first_state_.back());
  values_.reserve(graph.Entries());
  const double penalty = 4 * std::max(1.0, WidestRange(graph));
  least_gain_ = std::max(1e-9, 1e-14 * penalty);
  for (const Factor& factor : graph.factors) {
    const auto start = static_cast<int64_t>(values_.size());
    const double most = Maximum(factor);
    for (const double value : factor.log_values) {
      values_.push_back(value == kLogZero ? -penalty : value - most);
    }
    const int first_seat = static_cast<int>(seats_.size());
    auto stride = static_cast<int64_t>(factor.log_values.size());
    for (const int variable : factor.scope) {
      const int states = graph.domains[variable];
      stride /= states;
      for (int state = 0; state < states; ++state) {
        FieldOf(variable)[state] += values_[start + state * stride];
      }
      if (factor.scope.size() == 1) continue;
      seats_.push_back({variable, states, stride});
      ++first_membership_[variable + 2];
    }
    if (factor.scope.size() > 1)
      tables_.push_back({start, first_seat, static_cast<int>(seats_.size())});
  }
  for (size_t i = 2; i < first_membership_.size(); ++i)
    first_membership_[i] += first_membership_[i - 1];
  memberships_.resize(seats_.size());
  for (int table = 0; table < tables_.size(); ++table) {
    for (int seat = tables_[table].first_seat; seat < tables_[table].end_seat; ++seat) {
      memberships_[first_membership_[seats_[seat].variable + 1]++] = {table, seats_[seat].stride};
    }
  }
  for (int i = 0; i < kThresholds; ++i) {
    thresholds_.push_back(static_cast<float>(-std::log((i + 0.5) / kThresholds)));
  }
}

void Annealer::Move(int variable, int state) {
  const int step = state - std::exchange(states_[variable], state);
  for (int i = first_membership_[variable]; i < first_membership_[variable + 1]; ++i) {
    Table& table = tables_[memberships_[i].table];
    const int64_t jump = step * memberships_[i].stride;
    for (int index = table.first_seat; index < table.end_seat; ++index) {
      const Seat& seat = seats_[index];
      if (seat.variable == variable) continue;
      const double* before = &values_[table.entry - states_[seat.variable] * seat.stride];
      double* field = FieldOf(seat.variable);
      for (int other = 0; other < seat.states; ++other, before += seat.stride) {
        field[other] += before[jump] - before[0];
      }
    }
    table.entry += jump;
  }
}

void Annealer::MoveTo(const Assignment& assignment) {
  for (int variable = 0; variable < states_.size(); ++variable) {
    const int state = assignment[variable];
    if (state >= 0 && state != states_[variable]) Move(variable, state);
  }
}

const Assignment& Annealer::Climb(const Assignment& start, const Stop& stop) {
  sweeps_left_ = 0;
  MoveTo(start);
  for (bool moved = true; moved;) {
    moved = false;
    for (int variable = 0; variable < states_.size(); ++variable) {
      if (variable % 1024 == 0 && stop.Reached()) return states_;
      const double* field = FieldOf(variable);
      const int best = ArgMax({field, static_cast<size_t>(graph_.domains[variable])});
      if (field[best] <= field[states_[variable]] + least_gain_) continue;
      Move(variable, best);
      moved = true;
    }
  }
  return states_;
}

double Annealer::TypicalLoss() {
  std::vector<double> losses;
  for (int variable = 0; variable < states_.size(); ++variable) {
    const double* field = FieldOf(variable);
    double least = kInfinity;
    for (int state = 0; state < graph_.domains[variable]; ++state) {
      const double loss = std::abs(field[states_[variable]] - field[state]);
      if (loss > 100 * least_gain_) least = std::min(least, loss);
    }
    if (least < kInfinity) losses.push_back(least);
  }
  if (losses.empty()) return 1;
  // A random quantile, because the scale that matters differs between models, and within one.
  const auto chosen = losses.begin() + static_cast<int64_t>((0.2 + 0.7 * random_.Uniform()) *
                                                            static_cast<double>(losses.size()));
  std::nth_element(losses.begin(), chosen, losses.end());
  return *chosen;
}

void Annealer::StartRun(const Assignment& incumbent, const Stop& stop) {
  // Slow cooling tends to end in the widest basin, which need not be the highest, so half the runs
  // start cool in another: a random one, or that of a single label.
  enum { kHot, kNearIncumbent, kRandom, kOneLabel };
  const int64_t kind = runs_ % 4;
  Assignment start = incumbent;
  const int label = random_.Below(graph_.domains[random_.Below(graph_.variable_count())]);
  for (int variable = 0; variable < start.size() && kind >= kRandom; ++variable) {
    const int states = graph_.domains[variable];
    start[variable] = kind == kOneLabel && label < states ? label : random_.Below(states);
  }
  Climb(start, stop);
  // Each length gets about the same time.
  const auto round = static_cast<uint64_t>(runs_++ / 4 + 1);
  sweeps_left_ = int64_t{kind >= kRandom ? 8 : 32} << std::countr_zero(round);
  const double heat = kind == kHot ? 0.4 + random_.Uniform() : 0.1 + 0.25 * random_.Uniform();
  temperature_ = heat * TypicalLoss();
  cooling_ = std::pow(kind == kHot ? 0.04 : 0.15, 1.0 / static_cast<double>(sweeps_left_));
}

bool Annealer::Anneal(const Assignment& incumbent, const Stop& stop) {
  if (sweeps_left_ == 0) StartRun(incumbent, stop);
  const int count = static_cast<int>(states_.size());
  for (int64_t unpolled = 0; sweeps_left_ > 0; --sweeps_left_, temperature_ *= cooling_) {
    for (int variable = 0; variable < count; ++variable) {
      if (++unpolled % 1024 == 0 && stop.Reached()) return false;
      const uint64_t bits = random_.Next();
      const int states = graph_.domains[variable];
      const double* field = FieldOf(variable);
      const double least =
          field[states_[variable]] - temperature_ * thresholds_[bits % kThresholds];
      // The first state that passes, going round from a random one.
      int state = static_cast<int>(((bits >> 32) * states) >> 32);
      for (int tried = 0; tried < states; ++tried, state = state + 1 == states ? 0 : state + 1) {
        if (field[state] < least || state == states_[variable]) continue;
        // Always taking a tie would carry whole fronts along with the sweep.
        if ((bits & (15 * kThresholds)) != 0) Move(variable, state);
        break;
      }
    }
  }
  Climb(states_, stop);
  return true;
}

}  // namespace bracket
