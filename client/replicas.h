#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "client/addresses.h"
#include "client/link.h"

namespace bracket::remote {

// The servers behind a client's addresses, and the ways to reach them. Thread-safe.
class Replicas {
 public:
  struct Route {
    std::shared_ptr<const Link> link;  // spreads calls over the replicas that are up
    bool several = false;
  };

  struct Replica : ReplicaStatus {
    std::shared_ptr<const Link> link;  // null if the host has no address
  };

  Replicas(std::string addresses, ConnectOptions options);

  // Looks the hosts up again every few seconds, or sooner `after_failure`.
  absl::StatusOr<Route> Balanced(bool after_failure = false);
  Retries NewRetries() const { return Retries(options_.retry_time); }

  // The Status or StatusOr of `attempt(link)` on the balanced link, made again while UNAVAILABLE.
  template <typename Attempt, typename Result = std::invoke_result_t<Attempt, const Link&>>
  Result OnAny(const Terms& terms, const Attempt& attempt) {
    Retries retries = NewRetries();
    for (bool again = false;; again = true) {
      const absl::StatusOr<Route> route = Balanced(again);
      Result result = route.ok() ? attempt(*route->link) : Result(route.status());
      if (!absl::IsUnavailable(StatusIn(result)) || !retries.Pause(terms)) return result;
    }
  }

  // Tries `attempt` on every address at once, until it succeeds on one. Otherwise the error is
  // NOT_FOUND if any gave that.
  absl::Status OnFirst(const Terms& terms,
                       const std::function<absl::Status(const Link&, const Terms&)>& attempt);

  // Asks every address for its status. A server with two addresses is listed once. Never empty.
  std::vector<Replica> Survey(const Terms& terms);

  // After work on `peer`, a ClientContext's, was stopped: whether that was a shutdown and not a
  // StopQuery, and another replica is serving.
  bool HandsOver(const std::string& peer, const Terms& terms);

 private:
  static const absl::Status& StatusIn(const absl::Status& status) { return status; }
  template <typename Value>
  static const absl::Status& StatusIn(const absl::StatusOr<Value>& result) {
    return result.status();
  }

  std::vector<Address> addresses();
  // Null if the host has no address.
  std::shared_ptr<const Link> LinkTo(const Address& address) const;

  const std::string label_;
  ConnectOptions options_;
  absl::StatusOr<std::vector<HostPort>> hosts_;

  std::mutex mutex_;
  std::chrono::steady_clock::time_point resolved_;
  std::vector<Address> addresses_;
  Route route_;
};

// Runs `work(0)` to `work(count - 1)` side by side.
void InParallel(size_t count, const std::function<void(size_t)>& work);

}  // namespace bracket::remote
