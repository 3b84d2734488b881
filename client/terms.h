#pragma once

#include <chrono>
#include <functional>
#include <stop_token>

#include "client/client.h"

namespace bracket::remote {

using OnStop = std::stop_callback<std::function<void()>>;

// What ends a call, however many attempts it takes.
struct Terms {
  using Clock = std::chrono::system_clock;  // as gRPC's deadlines

  // Starts the options' timeout.
  static Terms Of(const CallOptions& options);
  // The same, but ending after `time` at the latest.
  Terms Within(std::chrono::milliseconds time) const;
  // Returns early if the call ends.
  void Sleep(std::chrono::milliseconds time) const;

  Clock::time_point deadline = Clock::time_point::max();
  std::stop_token cancel;
};

// Terms for calls made side by side, which any of them can end.
class SharedTerms {
 public:
  explicit SharedTerms(const Terms& outer)
      : terms_{outer.deadline, source_.get_token()}, relay_(outer.cancel, [this] { Cancel(); }) {}

  const Terms& terms() const { return terms_; }
  // True for the first to call it.
  bool Cancel() { return source_.request_stop(); }

 private:
  std::stop_source source_;
  const Terms terms_;
  const OnStop relay_;
};

// The pauses between the attempts of one call. They grow, and their sum is bounded.
class Retries {
 public:
  explicit Retries(std::chrono::milliseconds total) : total_(total) {}

  // Waits and returns true, unless the pauses are used up or the deadline would pass.
  bool Pause(const Terms& terms);
  // For a long call that has made progress.
  void Reset() { used_ = {}; }

 private:
  const std::chrono::milliseconds total_;
  std::chrono::milliseconds used_{0};
};

}  // namespace bracket::remote
