#pragma once

namespace bracket::server {

// Of bracketd and bracket, for bad options or input.
inline constexpr int kBadUsageStatus = 2;

}  // namespace bracket::server
