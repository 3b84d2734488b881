#pragma once

#include <memory>

#include "server/monitor/log.h"
#include "server/observer.h"

namespace bracket::server {

// An observer that counts each event for Prometheus, and writes a line of it to `log`, which must
// outlive it.
std::unique_ptr<Observer> MakeMonitor(Log& log);

}  // namespace bracket::server
