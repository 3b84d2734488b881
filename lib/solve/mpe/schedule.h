#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "lib/solve/mpe/method.h"

namespace bracket {

// Lets methods take turns in slices that grow with the time spent. Each gets time in proportion to
// its promise, and less the further its bound is set to lag behind the best.
class Schedule {
 public:
  explicit Schedule(Workspace& workspace) : workspace_(workspace), job_(workspace.job()) {}

  // Methods first run in the order of adding. Add them all before serving. Until the query has
  // taken `due` seconds, a method runs only if no other can.
  void Add(std::unique_ptr<Method> method, double due = 0) {
    turns_.push_back({std::move(method), due});
  }

  // Runs methods on this thread until the job stops or none can do more. Call it on every thread.
  void Serve();

 private:
  struct Turn {
    std::unique_ptr<Method> method;
    double due = 0;
    double seconds = 0;
    double debt = 0;  // its seconds, each slice divided by its weight
    bool running = false;
    // A method at rest wakes when the stage or the lower bound is no longer this.
    bool resting = false;
    const Stage* stage = nullptr;
    double lower = kLogZero;
    // Its own bound, when its seconds last doubled and the time before that.
    double checkpoint_seconds = 0;
    double checkpoint_upper = kInfinity;
    double earlier_upper = kInfinity;
    double projected_gap = kInfinity;
  };

  Turn* Next();
  bool HelpWanted() const;
  void Charge(Turn& turn, const Method::Report& report, double seconds);

  Workspace& workspace_;
  const Job& job_;
  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  std::vector<Turn> turns_;
  double clock_ = 0;  // the debt of the last method to start, which a rested one catches up to
  int running_ = 0;
  std::atomic<int64_t> turns_taken_ = 0;
};

}  // namespace bracket
