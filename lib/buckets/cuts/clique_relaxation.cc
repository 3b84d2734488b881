#include "lib/buckets/cuts/clique_relaxation.h"

#include <algorithm>
#include <numeric>

namespace bracket {
namespace {

constexpr int kMostStates = 1 << 14;  // the conflicts take a bit for each pair

double StatesOf(const FactorGraph& graph) {
  return std::accumulate(graph.domains.begin(), graph.domains.end(), 0.0);
}

bool MostlyForbids(const FactorGraph& graph, double affordable) {
  int balance = 0;
  for (const Factor& factor : graph.factors) {
    if (factor.scope.size() < 2) continue;
    const double most = Maximum(factor);
    const bool forbids =
        std::all_of(factor.log_values.begin(), factor.log_values.end(),
                    [&](double value) { return value == most || most - value > affordable; });
    balance += forbids ? 1 : -3;
  }
  return balance > 0;
}

}  // namespace

double CliqueRelaxation::Bytes(const FactorGraph& graph) {
  const double states = StatesOf(graph);
  return SpinProgram::Bytes(states) + states * states / 8 +
         16.0 * static_cast<double>(graph.Entries());
}

void CliqueRelaxation::AddConflict(int a, int b) {
  conflicts_[a * words_ + b / 64] |= uint64_t{1} << b % 64;
  conflicts_[b * words_ + a / 64] |= uint64_t{1} << a % 64;
}

std::unique_ptr<CliqueRelaxation> CliqueRelaxation::Make(const FactorGraph& graph, double floor,
                                                         uint64_t seed) {
  long double constant = SumOfMaxima(graph);
  const auto affordable = static_cast<double>(constant - floor);
  if (StatesOf(graph) > kMostStates || !(affordable < kInfinity && affordable > 0) ||
      !MostlyForbids(graph, affordable)) {
    return nullptr;
  }

  std::vector<int> first = {0};
  for (const int size : graph.domains) first.push_back(first.back() + size);
  auto relaxation = std::make_unique<CliqueRelaxation>();
  relaxation->words_ = first.back() / 64 + 1;
  relaxation->conflicts_.resize(relaxation->words_ * first.back());
  std::vector<double> gains(first.back());
  std::vector<Term> terms;
  for (const Factor& factor : graph.factors) {
    const double most = Maximum(factor);
    for (size_t entry = 0; entry < factor.log_values.size(); ++entry) {
      const double cost = most - factor.log_values[entry];
      if (factor.scope.size() == 1) {
        // A state is taken when its spin is 1. Capping its cost only loosens the bound.
        const double half = std::min(cost, 2 * affordable) / 2;
        gains[first[factor.scope[0]] + entry] -= half;
        constant -= half;
      }
      if (factor.scope.size() < 2 || cost <= affordable) continue;
      terms.clear();
      for (size_t i = factor.scope.size(), rest = entry; i-- > 0;
           rest /= graph.domains[factor.scope[i]]) {
        terms.push_back(
            2 * (first[factor.scope[i]] + static_cast<int>(rest % graph.domains[factor.scope[i]])));
      }
      std::sort(terms.begin(), terms.end());
      if (terms.size() == 2) {
        relaxation->AddConflict(terms[0] / 2, terms[1] / 2);
      } else {
        relaxation->wider_conflicts_.push_back(terms);
      }
    }
  }

  relaxation->program_.emplace(std::move(gains), static_cast<double>(constant), seed);
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    terms.clear();
    for (int spin = first[variable]; spin < first[variable + 1]; ++spin) {
      for (const Term other : terms) relaxation->AddConflict(spin, other / 2);
      terms.push_back(2 * spin);
    }
    relaxation->program_->AddRow(terms, 2 - graph.domains[variable], /*equality=*/true);
  }
  relaxation->by_share_.resize(first.back());
  std::iota(relaxation->by_share_.begin(), relaxation->by_share_.end(), 0);
  return relaxation;
}

void CliqueRelaxation::AddCliqueIfViolated(int start, std::span<const int> candidates) {
  const auto row = [&](int spin) {
    return conflicts_.begin() + static_cast<int64_t>(spin * words_);
  };
  std::vector<uint64_t> common(row(start), row(start + 1));
  std::vector<Term> clique = {2 * start};
  double total = Share(start);
  for (const int spin : candidates) {
    if ((common[spin / 64] >> spin % 64 & 1) == 0) continue;
    std::transform(common.begin(), common.end(), row(spin), common.begin(), std::bit_and());
    clique.push_back(2 * spin);
    total += Share(spin);
  }
  if (total < 1.002) return;
  std::sort(clique.begin(), clique.end());
  program_->AddRow(clique, 2 - static_cast<int>(clique.size()));
}

bool CliqueRelaxation::Advance(const Stop& stop) {
  if (next_start_ == 0) {
    std::sort(by_share_.begin(), by_share_.end(),
              [&](int a, int b) { return Share(a) > Share(b); });
    for (const std::vector<Term>& conflict : wider_conflicts_) {
      double missing = 0;
      for (const Term term : conflict) missing += 1 - Share(term / 2);
      if (missing < 0.998) program_->AddRow(conflict, static_cast<int>(conflict.size()) - 2);
    }
  }
  for (; next_start_ < by_share_.size(); ++next_start_) {
    if (next_start_ % 16 == 15 && stop.Reached()) return false;
    if (Share(by_share_[next_start_]) > 0) AddCliqueIfViolated(by_share_[next_start_], by_share_);
  }
  if (!program_->Optimise(stop)) return false;
  next_start_ = 0;
  return true;
}

}  // namespace bracket
