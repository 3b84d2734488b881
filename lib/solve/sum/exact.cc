#include "lib/solve/sum/exact.h"

#include <algorithm>
#include <cmath>

#include "lib/buckets/sum/anneal.h"
#include "lib/solve/sum/slices.h"

namespace bracket {
namespace {

// No rearranging brings a costlier order within reach.
constexpr double kMostOrderBits = 48;
constexpr double kMostSlices = 1 << 22;
constexpr double kStepsPerSecond = 1e9;
constexpr double kLeastPlanSeconds = 5e-4;
// What a tree takes while it is built or measured, and while it is compiled.
constexpr double kTreeBytesPerFactor = 250;
constexpr double kCompilingBytesPerFactor = 900;
constexpr double kCompilingSecondsPerFactor = 1.5e-6;

}  // namespace

ExactSum::ExactSum(const Job& job, std::shared_ptr<const Formulation> form)
    : job_(job),
      form_(std::move(form)),
      threads_(job.resources.workers.threads()),
      most_entries_(static_cast<double>(job.resources.memory->available()) / sizeof(double) /
                    (form_->marginals() ? 12 : 4)),
      random_(job.query.settings.seed) {
  Plan(0);
}

std::unique_ptr<ExactSum> ExactSum::Formulate(const Job& job, const std::vector<int>& wanted,
                                              const SumTolerances& tolerances) {
  constexpr double kNegligibleSeconds = 1e-3;
  std::unique_ptr<ExactSum> best;
  for (const bool reassociate : {true, false}) {
    std::shared_ptr<const Formulation> form =
        Formulation::Make(job, {wanted, reassociate, tolerances});
    if (!form) continue;
    std::unique_ptr<ExactSum> exact(new ExactSum(job, std::move(form)));
    if (!best || exact->order_.log2_total_size <= best->order_.log2_total_size)
      best = std::move(exact);
    if (best->Forecast() < kNegligibleSeconds) break;
  }
  return best;
}

ProductTree ExactSum::Refine(ProductTree tree, double heat, double steps, Random& random,
                             const Stop& stop) const {
  constexpr double kPolishingHeat = 0.15;
  constexpr double kMostSecondsToSlice = 1e5;
  if (steps > 0) tree = Anneal(folded_, tree, heat, steps, random, stop);
  if (!SliceAndForecast(folded_, tree, std::nullopt, stop)) return {};
  if (tree.seconds > kMostSecondsToSlice) return tree;
  // A few variables at a time, so that the tree can adapt to their absence.
  const double excess = std::log2(tree.largest / std::max(1.0, most_entries_));
  for (int stage = 0; stage < 4 && steps > 0 && tree.largest > most_entries_; ++stage) {
    if (!SliceAndForecast(folded_, tree, most_entries_, stop, 1 + static_cast<int>(excess / 4)))
      return {};
    tree = Anneal(folded_, tree, kPolishingHeat, steps / 8, random, stop);
    if (!SliceAndForecast(folded_, tree, std::nullopt, stop)) return {};
  }
  if (tree.largest > std::min(most_entries_, 0x1p14) &&
      !SliceAndForecast(folded_, tree, most_entries_, stop)) {
    return {};
  }
  return tree;
}

ProductTree ExactSum::Search(Lane& lane, double steps, const Stop& stop) const {
  // Short runs only polish; long ones can afford to melt the tree.
  const double sweeps = steps / (40.0 * static_cast<double>(folded_.factors.size()));
  const double heat =
      std::clamp(std::sqrt(sweeps) / 100, 0.1, 1.2) * std::exp2(2 * lane.random.Uniform() - 1.3);
  // An order that is better than all before it deserves a tree of its own.
  const Order& order = lane.orders->best();
  if (!tree_.products.empty() && order.log2_total_size >= order_.log2_total_size) {
    if (!CanAnneal(folded_)) return {};
    ProductTree tree = tree_;
    if (lane.random.Below(2) == 0) tree.sliced.clear();
    return Refine(std::move(tree), heat, steps, lane.random, stop);
  }
  std::optional<ProductTree> tree = TreeOfOrder(folded_, order.variables, stop);
  return tree ? Refine(std::move(*tree), heat, steps, lane.random, stop) : ProductTree();
}

void ExactSum::Plan(double seconds) {
  const Resources& resources = job_.resources;
  constexpr double kLeastSecondsForThreads = 1e-3;
  const Clock::time_point start = Clock::now();
  const FactorGraph& graph = form_->graph();
  const int count =
      seconds < kLeastSecondsForThreads || graph.variable_count() > 1e5 ? 1 : threads_;
  while (lanes_.size() < count) lanes_.push_back({nullptr, Random(random_.Next())});
  const double steps = seconds * kStepsPerSecond;
  const bool treeless = tree_.products.empty();
  resources.workers.ParallelFor(count, [&](int64_t index) {
    Lane& lane = lanes_[index];
    if (!lane.orders) {
      lane.orders = std::make_unique<OrderSearch>(graph, lane.random.Next(), resources.stop);
      if (!form_->order_hint().empty()) lane.orders->Offer(form_->order_hint());
    }
    lane.orders->Improve(treeless ? steps : steps / 2, resources.stop);
  });

  const auto cheaper = [](const Lane& a, const Lane& b) {
    return a.orders->best().log2_total_size < b.orders->best().log2_total_size;
  };
  const Order& best = std::min_element(lanes_.begin(), lanes_.end(), cheaper)->orders->best();
  if (best.log2_total_size <= kMostOrderBits && !reservation_ && !resources.stop.Reached()) {
    // The folded graph, the evaluator's copy of its entries, and the trees.
    reservation_ = Reservation::Make(
        resources.memory, static_cast<double>(graph.Bytes() + graph.Entries() * sizeof(double)) +
                              kTreeBytesPerFactor * static_cast<double>(graph.factors.size()));
    if (reservation_) folded_ = WithUnariesFolded(graph);
  }
  std::vector<ProductTree> found(reservation_ ? count : 0);
  resources.workers.ParallelFor(std::ssize(found), [&](int64_t index) {
    if (lanes_[index].orders->best().log2_total_size > kMostOrderBits) return;
    found[index] = Search(lanes_[index], steps / 2, resources.stop);
  });
  for (ProductTree& tree : found) {
    if (tree.seconds < tree_.seconds) tree_ = std::move(tree);
  }
  order_ = best;
  if (seconds > 0) planned_seconds_ += SecondsSince(start);
}

void ExactSum::PlanWhileItPays(double most_seconds) {
  // Twice the search typically saves a quarter of the run.
  constexpr double kShare = 0.35;
  const Stop stop(job_.resources.stop, most_seconds);
  while (!stop.Reached()) {
    const double worth = kShare * (Forecast() - CompilingSeconds()) - planned_seconds_;
    const double seconds =
        std::min({worth, std::max(planned_seconds_, 2 * kLeastPlanSeconds), stop.SecondsLeft()});
    if (seconds < std::max(kLeastPlanSeconds, std::min(planned_seconds_, most_seconds) / 4)) return;
    job_.board.SetMethod("planning");
    Plan(seconds);
  }
}

double ExactSum::Forecast() const {
  if (tree_.largest > most_entries_ || TableSize(tree_.sliced, folded_.domains) > kMostSlices) {
    return kInfinity;
  }
  return CompilingSeconds() + Passes() * tree_.seconds / (1 + 0.7 * (threads_ - 1));
}

double ExactSum::CompilingSeconds() const {
  return Passes() * kCompilingSecondsPerFactor * static_cast<double>(folded_.factors.size());
}

std::optional<SumProgram> ExactSum::CompileToFit(double bytes, const Stop& stop) {
  // Fresh memory costs more than making its tables twice.
  constexpr double kMostKeptBytes = 64 << 20;
  const auto needs = [](const SumProgram& program) {
    return static_cast<double>(program.arena_entries * sizeof(double) + program.Bytes());
  };
  if (kCompilingBytesPerFactor * static_cast<double>(folded_.factors.size()) > bytes) {
    most_entries_ = 0;
    tree_.seconds = kInfinity;
    return std::nullopt;
  }
  std::optional<SumProgram> program = SumProgram::Make(
      folded_, tree_, form_->marginals() ? SumPasses::kMarginals : SumPasses::kTotal, stop);
  if (program && form_->marginals() && program->arena_entries * sizeof(double) > program->Bytes() &&
      needs(*program) > std::min(bytes, kMostKeptBytes)) {
    std::optional<SumProgram> lean = SumProgram::Make(folded_, tree_, SumPasses::kRecomputed, stop);
    if (lean && needs(*lean) < (needs(*program) > bytes ? 1 : 0.5) * needs(*program))
      program = std::move(lean);
  }
  if (!program || needs(*program) <= bytes) return program;
  const double room = bytes - static_cast<double>(program->Bytes());
  most_entries_ = tree_.largest *
                  std::min(0.7, room / (needs(*program) - static_cast<double>(program->Bytes())));
  if (room <= 0 || tree_.largest <= 1 || !SliceAndForecast(folded_, tree_, most_entries_, stop)) {
    tree_.seconds = kInfinity;
  }
  return std::nullopt;
}

bool ExactSum::RunIfWithin(double seconds, double most_planning_seconds) {
  PlanWhileItPays(most_planning_seconds);
  // A plan that does not fit is sliced further, and may still be worth running.
  for (double allowed = seconds;
       !job_.resources.stop.Reached() && Forecast() <= allowed && Forecast() < kInfinity;
       allowed = std::min(2 * seconds, job_.resources.stop.SecondsLeft())) {
    job_.board.SetMethod("exact elimination");
    if (Run()) return true;
  }
  return false;
}

bool ExactSum::Run() {
  const Resources& resources = job_.resources;
  const std::optional<SumProgram> program =
      CompileToFit(static_cast<double>(resources.memory->available()), resources.stop);
  if (!program) return false;
  if (SumSlices(*form_, folded_, *program, order_, Forecast(), resources)) return true;
  // Other queries have taken the memory.
  most_entries_ = tree_.largest / 2;
  tree_.seconds = kInfinity;
  return false;
}

}  // namespace bracket
