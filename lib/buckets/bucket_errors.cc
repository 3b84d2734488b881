#include "lib/buckets/bucket_errors.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/kernel/slice.h"
#include "lib/runtime/random.h"

namespace bracket {
namespace {

class Tally {
 public:
  // Returns the error of one entry.
  double Add(double split, double whole) {
    if (split == kLogZero) return 0;
    if (whole == kLogZero) {
      ++infinite_;
      return kInfinity;
    }
    ++finite_;
    const double error = split - whole;
    if (error <= 1e-14 * (1 + std::abs(whole))) return 0;  // the two sums round differently
    sum_ += error;
    relative_sum_ += error / std::max(std::abs(whole), error);
    return error;
  }

  void Write(BucketError& error) const {
    error.mean = sum_ / std::max(finite_, 1.0);
    error.mean_relative = relative_sum_ / std::max(finite_, 1.0);
    error.missed_zeros = infinite_ / std::max(finite_ + infinite_, 1.0);
  }

 private:
  double finite_ = 0;
  double infinite_ = 0;
  double sum_ = 0;
  double relative_sum_ = 0;
};

std::vector<TableView> MessagesOf(const MiniBucketTree& tree, int variable) {
  std::vector<TableView> messages;
  for (int node = tree.plan().first[variable]; node < tree.plan().first[variable + 1]; ++node) {
    messages.push_back(tree.Message(node));
  }
  return messages;
}

bool Tabulate(const MiniBucketTree& tree, int variable, double* table, double* scratch,
              BucketError& error, const Resources& resources) {
  const std::vector<int>& domains = tree.graph().domains;
  const Reduction max = Reduction::Max();
  if (!Eliminate(domains, tree.BucketInputs(variable), error.scope, scratch, max, resources) ||
      !Eliminate(domains, MessagesOf(tree, variable), error.scope, table, max, resources)) {
    return false;
  }
  Tally tally;
  const auto size = static_cast<int64_t>(TableSize(error.scope, domains));
  for (int64_t i = 0; i < size; ++i) table[i] = tally.Add(table[i], scratch[i]);
  tally.Write(error);
  error.table = table;
  return true;
}

bool Sample(const MiniBucketTree& tree, int variable, int samples, Random& random,
            Assignment& states, BucketError& error, const Stop& stop) {
  const std::vector<int>& domains = tree.graph().domains;
  const std::vector<TableView> inputs = tree.BucketInputs(variable);
  const std::vector<TableView> messages = MessagesOf(tree, variable);
  std::vector<double> sums;
  Tally tally;
  for (int sample = 0; sample < samples; ++sample) {
    if (sample % 1024 == 0 && stop.Reached()) return false;
    for (const int other : error.scope) states[other] = random.Below(domains[other]);
    double split = 0;
    for (const TableView& sent : messages)
      split += sent.values[TableIndex(sent.scope, domains, states)];
    if (split == kLogZero) continue;
    sums.assign(domains[variable], 0);
    for (const TableView& input : inputs) AddSlice(input, domains, states, variable, sums);
    tally.Add(split, sums[ArgMax(sums)]);
  }
  tally.Write(error);
  error.sampled = true;
  return true;
}

}  // namespace

absl::StatusOr<BucketErrors> EvaluateBucketErrors(const MiniBucketTree& tree,
                                                  const BucketErrorOptions& options,
                                                  const Resources& resources) {
  const MiniBucketPlan& plan = tree.plan();
  const std::vector<int>& domains = tree.graph().domains;
  BucketErrors errors{std::vector<BucketError>(domains.size()), plan.width};
  std::vector<std::pair<double, int>> by_size;
  for (int variable = 0; variable < domains.size(); ++variable) {
    if (plan.BucketSize(variable) == 1) continue;
    Scope& scope = errors.buckets[variable].scope;
    for (const TableView& sent : MessagesOf(tree, variable)) scope = UnionOf(scope, sent.scope);
    errors.pseudo_width = std::max(errors.pseudo_width, static_cast<int>(scope.size()) + 1);
    by_size.emplace_back(TableSize(scope, domains), variable);
  }

  // The smallest tables are kept, in up to a quarter of the memory left.
  std::sort(by_size.begin(), by_size.end());
  const double room = static_cast<double>(resources.memory->available()) / 4 / sizeof(double);
  size_t tabulated = 0;
  double entries = 0;
  for (const auto& [size, variable] : by_size) {
    if (size > options.most_entries || entries + size > room) break;
    entries += size;
    ++tabulated;
  }
  std::optional<Slab> tables = Slab::Make(resources.memory, entries);
  const std::optional<Slab> scratch =
      Slab::Make(resources.memory, tabulated > 0 ? by_size[tabulated - 1].first : 0);
  if (tables && scratch) {
    errors.tables = std::move(*tables);
  } else {
    tabulated = 0;
  }

  Random random(options.seed);
  Assignment states(domains.size());
  double* next = errors.tables.data();
  for (size_t i = 0; i < by_size.size(); ++i) {
    const auto [size, variable] = by_size[i];
    BucketError& error = errors.buckets[variable];
    const bool done =
        i < tabulated
            ? Tabulate(tree, variable, std::exchange(next, next + static_cast<int64_t>(size)),
                       scratch->data(), error, resources)
            : Sample(tree, variable, options.samples, random, states, error, resources.stop);
    if (!done || resources.stop.Reached()) return Stopped();
  }
  return errors;
}

}  // namespace bracket
