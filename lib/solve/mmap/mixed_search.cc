#include "lib/solve/mmap/mixed_search.h"

#include <algorithm>
#include <utility>

#include "lib/simplify/reindex.h"
#include "lib/solve/sub_solve.h"

namespace bracket {
namespace {

constexpr int kMostKnownSums = 20'000;
constexpr int64_t kLeastWorkKnown = 50'000;

}  // namespace

MixedSearch::MixedSearch(const MixedProblem& problem, MixedTables tables, const Order& conditional)
    : problem_(problem),
      tables_(std::move(tables)),
      summed_(problem.summed_count()),
      space_(std::make_shared<SearchSpace>(tables_.tree, summed_)),
      reservation_(Reservation::Make(problem.job().resources.memory,
                                     2.0 * static_cast<double>(space_->Bytes()))),
      search_(space_, problem.job().resources.memory,
              static_cast<double>(problem.job().resources.memory->available()) / 2),
      upper_(space_->log_bound) {
  FindParts();
  sums_ = tables_.MakeSums(problem, conditional);
  search_.SetSumCost([this](int top, std::span<const int> states, int64_t& work) {
    return std::max(0.0, LogBound(parts_[top], states) - LogSum(top, states, work));
  });
}

void MixedSearch::FindParts() {
  const MiniBucketPlan& plan = tables_.tree->plan();
  std::vector<int> tops(summed_);
  for (int variable = summed_; variable-- > 0;) {
    const int parent = space_->nodes[variable].parent;
    tops[variable] = parent < summed_ ? tops[parent] : variable;
    Part& part = parts_[tops[variable]];
    for (int index = plan.first[variable]; index < plan.first[variable + 1]; ++index) {
      const MiniBucket& node = plan.nodes[index];
      part.factors.insert(part.factors.end(), node.factors.begin(), node.factors.end());
      if (node.parent >= 0 && node.scope[1] < summed_) continue;
      part.exits.push_back(index);
      part.boundary = UnionOf(part.boundary, node.message_scope());
    }
  }
}

double MixedSearch::LogBound(const Part& part, std::span<const int> states) const {
  double bound = 0;
  for (const int exit : part.exits) {
    const TableView message = tables_.tree->Message(exit);
    bound += message.values[TableIndex(message.scope, tables_.tree->graph().domains, states)];
  }
  return bound;
}

double MixedSearch::LogSumBySchedule(Part& part, std::span<const int> states) {
  const FactorGraph& whole = tables_.tree->graph();
  FactorGraph graph{std::vector<int>(whole.domains.size(), 1)};
  for (const int index : part.factors) {
    graph.factors.push_back(whole.factors[index]);
    for (const int variable : whole.factors[index].scope)
      graph.domains[variable] = whole.domains[variable];
  }
  Query query{.task = Task::kPr};
  for (const int variable : part.boundary) query.evidence.push_back({variable, states[variable]});
  double upper = kInfinity;
  const Answer sum = SubSolve(problem_.job(), std::move(graph), std::move(query), kInfinity,
                              {.on_upper = [&](double bound) { upper = bound; }});
  if (sum.outcome == Outcome::kStopped) return kInfinity;
  // A part's tolerance follows its own size, and is too wide for a total in which parts cancel.
  if (const double doubt = upper - sum.log_upper; doubt > part.doubt)
    doubt_ += doubt - std::exchange(part.doubt, doubt);
  return sum.log_upper;
}

double MixedSearch::LogSum(int top, std::span<const int> states, int64_t& work) {
  const Resources& resources = problem_.job().resources;
  Part& part = parts_[top];
  std::vector<int> key;
  const auto fill_key = [&] {
    key.clear();
    for (const int variable : part.boundary) key.push_back(states[variable]);
  };
  if (!part.known.empty()) {
    fill_key();
    if (const auto known = part.known.find(key); known != part.known.end()) return known->second;
  }
  double sum = kInfinity;
  int64_t spent = 20 * kLeastWorkKnown;
  if (sums_) {
    const int64_t before = sums_->work();
    for (const int variable : part.boundary) sums_->Set(variable, states[variable]);
    sum = sums_->LogPart(top, resources).value_or(kInfinity);
    spent = sums_->work() - before;
  } else if (!unfinished_sum_ && !resources.stop.Reached()) {
    sum = LogSumBySchedule(part, states);
  }
  work += spent;
  unfinished_sum_ |= sum == kInfinity;
  if (spent >= kLeastWorkKnown && known_count_ < kMostKnownSums) {
    ++known_count_;
    fill_key();
    part.known.emplace(std::move(key), sum);
  }
  return sum;
}

void MixedSearch::Report(const Assignment& states) {
  const FactorGraph& graph = tables_.tree->graph();
  long double total = graph.log_constant;
  for (const Factor& factor : graph.factors) {
    if (factor.scope[0] >= summed_)
      total += factor.log_values[TableIndex(factor.scope, graph.domains, states)];
  }
  int64_t work = 0;
  for (const auto& [top, part] : parts_) {
    if (total != kLogZero) total += LogSum(top, states, work);
  }
  if (unfinished_sum_) return;
  found_ = Unnumber(states, tables_.order);
  problem_.Offer(found_, static_cast<double>(total));
}

bool MixedSearch::Run(const Stop& slice) {
  constexpr double kLeastWorkPerReport = 1e6;
  if (!reservation_) return false;
  while (upper_ > problem_.Target() && !slice.Reached()) {
    if (!running_) {
      search_.Start(deepening_.NextFloor(upper_, problem_.Target()));
      work_before_run_ = search_.work();
    }
    search_.RaiseFloor(problem_.Target());
    const int64_t nodes_before = search_.nodes();
    const SearchProgress progress = search_.Run(slice, 1.25 * search_.work() + kLeastWorkPerReport);
    problem_.job().board.AddNodes(search_.nodes() - nodes_before);
    running_ = progress != SearchProgress::kFinished;
    const std::vector<Assignment> found = search_.Assignments();
    for (const Assignment& states : found) Report(states);
    upper_ = std::min(upper_, search_.LogUpper());
    problem_.OfferUpper(upper_ + doubt_);
    if (unfinished_sum_ || progress == SearchProgress::kOutOfMemory ||
        (!running_ && !found.empty()))
      return false;
    if (!running_) deepening_.Finished(search_.work() - work_before_run_);
  }
  return upper_ > problem_.Target();
}

}  // namespace bracket
