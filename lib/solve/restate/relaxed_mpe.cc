// The MPE and the K best where plain factors only bound the model from above: under large noisy
// nodes, or a bound on costs together with likelihoods. The board scores each assignment of the
// relaxation on the true model, and has its proof once all others are no heavier than what it
// holds. Each round lists more assignments, of a tighter relaxation.

#include <algorithm>

#include "lib/buckets/cost_shifter.h"
#include "lib/model/noisy_bound.h"
#include "lib/simplify/reindex.h"
#include "lib/solve/reserve_up_to.h"
#include "lib/solve/restate/restate.h"
#include "lib/solve/top/listing.h"

namespace bracket {
namespace {

class Relaxer {
 public:
  explicit Relaxer(const Job& job) : job_(job), users_(job.model.definition()) {
    // A named algorithm has no list to close the gap with, and its order may not suit a chain.
    if (job.query.settings.algorithm != Algorithm::kAuto) options_.most_expanded = 1 << 14;
    for (const int size : users_.domains) options_.allowed.emplace_back(size, true);
    for (const Observation& seen : job.query.evidence) {
      options_.allowed[seen.variable].flip();
      options_.allowed[seen.variable][seen.state] = true;
    }
    Relax();
  }

  // A named algorithm that is exact runs again on each tighter relaxation.
  absl::StatusOr<StopReason> RunNamed() {
    using enum Algorithm;
    const Algorithm algorithm = job_.query.settings.algorithm;
    const bool exact =
        algorithm == kBe || algorithm == kCte || algorithm == kAobb || algorithm == kAobf;
    absl::StatusOr<StopReason> reason = RunRestated(job_, Model{graph_});
    while (exact && reason.ok() && *reason == StopReason::kFinished && Tighten())
      reason = AsStopReason(RunRestated(job_, Model{graph_}));
    return reason;
  }

  StopReason RunAuto() {
    constexpr double kPatience = 2;
    constexpr int kMostListed = 1 << 24;
    const Query query{.evidence = job_.query.evidence, .settings = job_.query.settings};
    for (int count = 16 + 2 * job_.query.top.value_or(1);; count *= 4) {
      const CompiledModel relaxed(graph_, {job_.resources.memory, /*long_lived=*/false});
      const StopReason reason = ListBest({relaxed, query, job_.board, job_.resources}, count,
                                         tightest_ ? kInfinity : kPatience);
      if (reason != StopReason::kFinished || job_.resources.stop.Reached()) return reason;
      if (count > kMostListed) return StopReason::kMemory;
      Tighten();
    }
  }

 private:
  void Relax() {
    constexpr int kMostLevels = 512;
    constexpr int kCopies = 3;  // with those of the solve
    NoisyBound bound(users_, options_);
    graph_ = WithLikelihoods(std::move(bound.graph), job_.query);
    const std::shared_ptr<MemoryBudget>& memory = job_.resources.memory;
    reservation_ = {};
    // Twice the levels take four times the room.
    tightest_ = bound.exact || options_.levels >= kMostLevels ||
                16 * kCopies * graph_.Bytes() > memory->available();
    reservation_ = ReserveUpTo(memory, 2 * graph_.Bytes());
  }

  // Returns whether there is a tighter relaxation.
  bool Tighten() {
    constexpr size_t kMostPinned = 4;
    if (tightest_ || job_.resources.stop.Reached()) return false;
    const Answer known = job_.board.Read(/*detail=*/true);
    options_.exact_at.clear();
    if (!known.assignment.empty()) options_.exact_at.push_back(known.assignment);
    for (size_t i = 1; i < std::min(kMostPinned, known.solutions.size()); ++i)
      options_.exact_at.push_back(known.solutions[i].assignment);
    DropHopelessStates();
    options_.levels *= 2;
    Relax();
    return true;
  }

  // Each parent that this fixes leaves the levels to the others.
  void DropHopelessStates() {
    constexpr int kSweeps = 20;
    const double floor = job_.board.objective().FloorUnder(job_.board.LogLastListed());
    const FactorGraph conditioned = Condition(graph_, job_.query.evidence);
    const auto shifter = CostShifter::OnFactors(conditioned, job_.resources);
    if (!shifter.ok()) return;
    (*shifter)->Converge(kSweeps, 1e-4, job_.resources.stop, floor);
    for (const Factor& deletion : (*shifter)->DeletedStates()) {
      const int variable = deletion.scope[0];
      if (variable >= users_.variable_count() || conditioned.domains[variable] == 1) continue;
      for (size_t state = 0; state < deletion.log_values.size(); ++state) {
        if (deletion.log_values[state] == kLogZero) options_.allowed[variable][state] = false;
      }
    }
  }

  const Job& job_;
  const Model& users_;
  NoisyBoundOptions options_;
  FactorGraph graph_;
  Reservation reservation_;
  bool tightest_ = false;
};

}  // namespace

absl::StatusOr<StopReason> RunRelaxedMpe(const Job& job) {
  Relaxer relaxer(job);
  if (job.query.settings.algorithm == Algorithm::kAuto) return relaxer.RunAuto();
  return relaxer.RunNamed();
}

}  // namespace bracket
