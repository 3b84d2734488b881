#pragma once

#include <atomic>
#include <functional>

#include "lib/runtime/stop.h"
#include "lib/solve/solver.h"
#include "server/pacer.h"
#include "server/scheduler.h"

namespace bracket::server {

// Turns a solver's many changes into a few running answers, each read from its latest state.
class UpdateStream {
 public:
  UpdateStream(const Solver& solver, int64_t detail_size, std::function<void(const Answer&)> send)
      : solver_(solver), send_(std::move(send)), pacer_(detail_size) {}

  // `job` is woken by the first change after each update. Call this before the solver starts.
  void Attach(Job& job) { job_ = &job; }

  // For the solver's threads. All calls but the first after an update cost one load.
  void NoteChange() {
    if (!changed_.load() && !changed_.exchange(true)) job_->Wake();
  }

  // Sends an update if one is due. Returns the seconds until the next, as far as is known.
  double SendIfDue();

 private:
  const Solver& solver_;
  const std::function<void(const Answer&)> send_;
  const Clock::time_point start_ = Clock::now();
  Pacer pacer_;
  Job* job_ = nullptr;
  std::atomic<bool> changed_ = false;
};

}  // namespace bracket::server
