// The `auto` schedule for the MPE: methods take turns, in proportion to their promise.

#include <algorithm>
#include <mutex>

#include "lib/runtime/knob.h"
#include "lib/simplify/reindex.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/mpe/method.h"
#include "lib/solve/shared_heuristic.h"

namespace bracket {
namespace {

class Schedule {
 public:
  explicit Schedule(Workspace& workspace) : workspace_(workspace), job_(workspace.job()) {}

  // Methods first run in the order of adding.
  void Add(std::unique_ptr<Method> method) { turns_.push_back({std::move(method)}); }

  // Runs methods on this thread until the job stops or none can do more.
  void Serve() {
    const Stop& stop = job_.resources.stop;
    while (!stop.Reached()) {
      job_.resources.workers.HelpWhile([&] { return HelpWanted() && !stop.Reached(); });
      std::unique_lock lock(mutex_);
      Turn* turn = Next();
      if (turn == nullptr) {
        if (running_ == 0) return;
        const int64_t seen = turns_taken_;
        lock.unlock();
        job_.resources.workers.HelpWhile([&] { return turns_taken_ == seen; });
        continue;
      }
      turn->running = true;
      ++running_;
      turn->stage = workspace_.stage().get();
      turn->lower = job_.board.lower();
      turn->debt = clock_ = std::max(turn->debt, clock_);
      lock.unlock();

      job_.board.SetMethod(turn->method->name());
      const Clock::time_point start = Clock::now();
      const double seconds = std::clamp(SecondsSince(start_) / 12, 5e-4, 0.25);
      const Method::Report report = turn->method->Run(Stop(stop, seconds));

      lock.lock();
      const double weight = Weight(report);
      turn->running = false;
      turn->resting = report.promise == 0;
      turn->debt += SecondsSince(start) / (turn->resting ? 0.3 : weight);
      turn->spent += SecondsSince(start);
      if (Knob("v", 0) > 1 || (Knob("v", 0) && (job_.board.lower() != turn->lower ||
                                                job_.board.upper() != last_upper_)))
        printf("%.4f %-20.20s %.4f w %.2f own %.4f [%.4f %.4f] n %d e %ld\n",
               job_.board.elapsed_seconds(), turn->method->name(), SecondsSince(start), weight,
               report.log_upper, job_.board.lower(), job_.board.upper(),
               workspace_.stage()->graph.variable_count(), workspace_.stage()->entries);
      last_upper_ = job_.board.upper();
      --running_;
      ++turns_taken_;
    }
  }
  ~Schedule() {
    if (Knob("s", 0)) {
      for (auto& t : turns_) printf(" %.6s %.3f", t.method->name(), t.spent);
      printf(" n %d e %ld\n", workspace_.stage()->graph.variable_count(),
             workspace_.stage()->entries);
    }
  }

 private:
  struct Turn {
    std::unique_ptr<Method> method;
    double debt = 0;  // its time so far, each slice divided by its weight
    double spent = 0;
    bool running = false;
    bool resting = false;
    const Stage* stage = nullptr;  // when it last ran; only compared
    double lower = kLogZero;
  };

  double Weight(const Method::Report& report) const {
    const double lower = job_.board.lower();
    const double upper = job_.board.upper();
    if (report.log_upper <= upper || lower == kLogZero) return report.promise;
    const double ratio = (upper - lower) / (report.log_upper - lower);
    return report.promise * std::max(0.1, ratio * ratio * ratio);
  }

  bool HelpWanted() const {
    return std::any_of(turns_.begin(), turns_.end(),
                       [](const Turn& turn) { return turn.method->WantsHelp(); });
  }

  Turn* Next() {
    const Stage* stage = workspace_.stage().get();
    Turn* next = nullptr;
    for (Turn& turn : turns_) {
      const bool rests = turn.resting && turn.stage == stage && turn.lower == job_.board.lower();
      if (!turn.running && !rests && (next == nullptr || turn.debt < next->debt)) next = &turn;
    }
    return next;
  }

  Workspace& workspace_;
  const Job& job_;
  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  std::vector<Turn> turns_;
  double clock_ = 0;  // the debt of the last method to start, which a rested one catches up to
  double last_upper_ = 0;
  int running_ = 0;
  std::atomic<int64_t> turns_taken_ = 0;
};

}  // namespace

absl::StatusOr<StopReason> RunAutoMpe(const Job& job) {
  Workspace workspace(job);
  Schedule schedule(workspace);
  if (std::shared_ptr<const Heuristic> shared = UseSharedHeuristic(job)) {
    std::unique_ptr<Method> search = MakeSharedSearch(workspace, std::move(shared));
    search->Run(Stop(job.resources.stop, 0));
    if (job.resources.stop.Reached()) return StopReason::kFinished;
    schedule.Add(std::move(search));
  }
  job.board.SetMethod("simplification");
  workspace.Shrink(nullptr, Condition(job.model.graph(), job.query.evidence));
  if (Knob("v", 0))
    printf("%.4f simplified n %d e %ld\n", job.board.elapsed_seconds(),
           workspace.stage()->graph.variable_count(), workspace.stage()->entries);

  const uint64_t seed = job.query.settings.seed;
  const int off = Knob("off", 0);
  if (!(off & 1)) schedule.Add(MakeDualAscent(workspace));
  if (!(off & 2)) schedule.Add(MakeAnnealing(workspace, seed));
  if (!(off & 4)) schedule.Add(MakeBucketSearch(workspace));
  if (!(off & 32)) schedule.Add(MakeDynamicSearch(workspace));
  if (!(off & 8)) schedule.Add(MakeNeighbourhoods(workspace, seed));
  if (!(off & 16)) schedule.Add(MakeCyclePursuit(workspace));
  if (!(off & 64)) schedule.Add(MakeCliquePursuit(workspace));
Workers& workers = job.resources.workers;
  if (!job.resources.stop.Reached())
    workers.ParallelFor(workers.threads(), [&](int64_t) { schedule.Serve(); });
  return StopReason::kMemory;
}

}  // namespace bracket
