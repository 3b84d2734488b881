#pragma once

#include <span>
#include <string_view>

namespace bracket::server {

struct Asset {
  std::string_view name;
  std::string_view content;
};

// The files of page/ and the system's Chart.js, as they were at build time.
std::span<const Asset> DashboardAssets();

}  // namespace bracket::server
