#pragma once

#include <stop_token>

namespace bracket::cli {

// From now on, SIGINT and SIGTERM request a stop on the returned token. A further one, half a
// second or more after the first, ends the process. Call this once.
std::stop_token StopOnInterrupt();

}  // namespace bracket::cli
