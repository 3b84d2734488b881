#pragma once

#include <optional>
#include <string>

namespace bracket::test {

// The path of a public file or folder under ../shared. Empty if it is absent: the test then skips.
//   const auto path = SharedPath("bench/orders/pedigree18.order");
//   if (!path) GTEST_SKIP() << "../shared is absent";
std::optional<std::string> SharedPath(const std::string& relative);

}  // namespace bracket::test
