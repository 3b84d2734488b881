#include "lib/solve/mpe/schedule.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/solve/shared_heuristic.h"

namespace bracket {

bool Schedule::HelpWanted() const {
  return std::any_of(turns_.begin(), turns_.end(),
                     [](const Turn& turn) { return turn.method->WantsHelp(); });
}

Schedule::Turn* Schedule::Next() {
  const Stage* stage = workspace_.stage().get();
  const double now = job_.board.elapsed_seconds();
  const auto place = [&](const Turn& turn) { return std::pair(turn.due > now, turn.debt); };
  Turn* next = nullptr;
  for (Turn& turn : turns_) {
    const bool rests = turn.resting && turn.stage == stage && turn.lower == job_.board.lower();
    if (!turn.running && !rests && (next == nullptr || place(turn) < place(*next))) next = &turn;
  }
  return next;
}

void Schedule::Charge(Turn& turn, const Method::Report& report, double seconds) {
  constexpr double kLeastWeight = 0.08;  // any method may yet surprise
  constexpr double kRestingWeight = 0.3;
  turn.seconds += seconds;
  turn.resting = report.promise == 0;
  double weight = turn.resting ? kRestingWeight : report.promise;
  const double lower = job_.board.lower();
  turn.projected_gap = kInfinity;
  if (report.log_upper > lower && lower > kLogZero) {
    if (turn.seconds > 2 * turn.checkpoint_seconds) {
      turn.checkpoint_seconds = turn.seconds;
      turn.earlier_upper = std::exchange(turn.checkpoint_upper, report.log_upper);
    }
    // Where its gap would be if it shrank once more by as much as it lately has.
    const double gap = report.log_upper - lower;
    const double earlier_gap = turn.earlier_upper < kInfinity ? turn.earlier_upper - lower : gap;
    turn.projected_gap = gap * (earlier_gap > gap ? gap / earlier_gap : 1);
    double best = job_.board.upper() - lower;
    for (const Turn& other : turns_) best = std::min(best, other.projected_gap);
    if (best < turn.projected_gap)
      weight *= std::max(kLeastWeight, std::pow(best / turn.projected_gap, 3));
  }
  turn.debt += seconds / weight;
}

void Schedule::Serve() {
  const Stop& stop = job_.resources.stop;
  Workers& workers = job_.resources.workers;
  for (;;) {
    workers.HelpWhile([&] { return HelpWanted(); });
    if (stop.Reached() || workspace_.stage()->graph.domains.empty()) return;
    std::unique_lock lock(mutex_);
    Turn* turn = Next();
    if (turn == nullptr) {
      if (running_ == 0) return;
      const int64_t seen = turns_taken_;
      lock.unlock();
      workers.HelpWhile([&] { return turns_taken_ == seen && !stop.Reached(); });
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
    const double seconds = std::clamp(SecondsSince(start_) / 16, 5e-4, 0.25);
    const Method::Report report = turn->method->Run(Stop(stop, seconds));

    lock.lock();
    Charge(*turn, report, SecondsSince(start));
    turn->running = false;
    --running_;
    ++turns_taken_;
    lock.unlock();
    if (!stop.Reached()) InvestInSharedHeuristic(job_);
  }
}

}  // namespace bracket
