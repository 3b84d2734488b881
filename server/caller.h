#pragma once

#include <functional>
#include <memory>
#include <string>

#include "lib/model/factor_graph.h"
#include "lib/runtime/memory.h"

namespace bracket::server {

// What a transport knows of the client behind one call.
struct Caller {
  // Until the client gives up on the call, as of its start.
  double seconds_left = kInfinity;
  // Whether it has cancelled or disconnected. Polled on the calling thread every few milliseconds.
  std::function<bool()> gone = [] { return false; };
  // Its address, for the log.
  std::string peer;
  // Set by the service. Keep the Caller until the reply is sent, so that it stays in the budget.
  mutable std::shared_ptr<Reservation> reply_memory;
};

}  // namespace bracket::server
