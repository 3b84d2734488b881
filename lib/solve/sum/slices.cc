#include "lib/solve/sum/slices.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <set>

#include "lib/buckets/mini_bucket_tree.h"
#include "lib/kernel/log_sum.h"
#include "lib/simplify/reindex.h"

namespace bracket {
namespace {

// An upper bound on each slice, the last sliced variable fastest. Empty if stopped or out of
// memory.
std::vector<double> BoundSlices(const FactorGraph& source, const std::vector<int>& sliced,
                                std::vector<int> order, double work, const Resources& resources) {
  std::erase_if(
      order, [&](int variable) { return std::count(sliced.begin(), sliced.end(), variable) > 0; });
  const int first_sliced = static_cast<int>(order.size());
  order.insert(order.end(), sliced.begin(), sliced.end());
  const auto graph = std::make_shared<FactorGraph>(Renumber(source, order));
  std::optional<MiniBucketPlan> plan = PlanWithinBudget(
      *graph, work, static_cast<double>(resources.memory->available()) / 2, resources.stop);
  if (!plan) return {};
  const auto tree =
      MiniBucketTree::Build(graph, std::move(*plan), Relaxation::kHolder, true, resources);
  if (!tree.ok()) return {};

  std::vector<TableView> tables = {{{}, &graph->log_constant}};
  for (const Factor& factor : graph->factors) {
    if (factor.scope[0] >= first_sliced) tables.push_back(ViewOf(factor));
  }
  for (int node = 0; node < (*tree)->plan().first[first_sliced]; ++node) {
    const TableView message = (*tree)->Message(node);
    if (message.scope.empty() || message.scope[0] >= first_sliced) tables.push_back(message);
  }
  Scope scope(sliced.size());
  std::iota(scope.begin(), scope.end(), first_sliced);
  std::vector<double> bounds(static_cast<size_t>(TableSize(scope, graph->domains)));
  if (!Eliminate(graph->domains, tables, scope, bounds.data(), Reduction::Max(), resources))
    return {};
  return bounds;
}

// Hands out slices, heaviest first, and keeps the sum of those that are done. Thread-safe.
class SliceQueue {
 public:
  // Without `bounds`, nothing is known of a slice until it is done.
  SliceQueue(const Formulation& form, int64_t count, std::vector<double> bounds)
      : form_(form), count_(count), bounds_(std::move(bounds)), slices_(bounds_.size()) {
    std::iota(slices_.begin(), slices_.end(), 0);
    if (bounds_.empty()) return;
    std::sort(slices_.begin(), slices_.end(),
              [&](int a, int b) { return bounds_[a] > bounds_[b]; });
    tails_.assign(count_ + 1, kLogZero);
    for (int64_t i = count_; i-- > 0;) tails_[i] = LogAdd(tails_[i + 1], bounds_[slices_[i]]);
    while (count_ > 0 && bounds_[slices_[count_ - 1]] == kLogZero) --count_;
    Report();
  }

  std::optional<int64_t> Take() {
    const std::lock_guard lock(mutex_);
    if (next_ == count_) return std::nullopt;
    const int64_t rank = next_++;
    return *running_.insert(slices_.empty() ? rank : slices_[rank]).first;
  }

  void Finish(int64_t slice, const PartialSum& sum) {
    const std::lock_guard lock(mutex_);
    running_.erase(slice);
    done_.Include(sum);
    Report();
  }

  bool finished() const { return next_ == count_ && running_.empty(); }

 private:
  void Report() const {
    double rest = finished() ? kLogZero : kInfinity;
    if (!bounds_.empty()) {
      rest = tails_[next_];
      for (const int64_t slice : running_) rest = LogAdd(rest, bounds_[slice]);
    }
    form_.OfferPart(done_, rest);
  }

  const Formulation& form_;
  int64_t count_;
  const std::vector<double> bounds_;
  std::vector<int> slices_;    // by rank
  std::vector<double> tails_;  // the bound on all slices from each rank on
  std::mutex mutex_;
  int64_t next_ = 0;
  std::set<int64_t> running_;
  PartialSum done_;
};

}  // namespace

bool SumSlices(const Formulation& form, const FactorGraph& graph, const SumProgram& program,
               const Order& order, double forecast, const Resources& resources) {
  constexpr double kWorkPerSecond = 5e6;  // a few percent of the time
  constexpr double kLeastWork = 1e5;
  constexpr int64_t kMostBounded = 1 << 18;  // sorting more would hold up a stop
  const auto count = static_cast<int64_t>(TableSize(program.sliced, graph.domains));
  const double work = kWorkPerSecond * forecast;
  const bool small = graph.Entries() < kLeastWork / 100;
  SliceQueue queue(form, count,
                   count > 1 && count <= kMostBounded && (work > kLeastWork || small)
                       ? BoundSlices(graph, program.sliced, order.variables, work, resources)
                       : std::vector<double>());

  // Whole slices share the threads best, if there are enough of them and of memory.
  const int threads = resources.workers.threads();
  std::vector<Slab> arenas;
  std::vector<Reservation> states;
  while (arenas.size() < (count % threads == 0 || count > 4 * threads ? threads : 1)) {
    std::optional<Reservation> state =
        Reservation::Make(resources.memory, static_cast<double>(program.Bytes()));
    std::optional<Slab> arena =
        Slab::Make(resources.memory, static_cast<double>(program.arena_entries));
    if (!state || !arena) break;
    states.push_back(std::move(*state));
    arenas.push_back(std::move(*arena));
  }
  if (arenas.empty() || resources.stop.Reached()) return false;
  const SumEvaluator evaluator(graph, program);
  resources.workers.ParallelFor(std::ssize(arenas), [&](int64_t lane) {
    Workers alone(1);
    const Resources own{resources.stop, arenas.size() == threads ? alone : resources.workers,
                        resources.memory};
    Assignment assignment(graph.domains.size());
    while (const std::optional<int64_t> slice = queue.Take()) {
      int64_t rest = *slice;
      for (auto variable = program.sliced.rbegin(); variable != program.sliced.rend(); ++variable) {
        assignment[*variable] = static_cast<int>(rest % graph.domains[*variable]);
        rest /= graph.domains[*variable];
      }
      const std::optional<PartialSum> sum = evaluator.Run(assignment, arenas[lane].data(), own);
      if (!sum) return;
      queue.Finish(*slice, *sum);
    }
  });
  return queue.finished();
}

}  // namespace bracket
