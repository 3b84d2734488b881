#include "server/machine.h"

#include <sched.h>
#include <unistd.h>

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"

namespace bracket::server {

int DefaultThreads() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

int64_t DefaultMemoryBytes() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2; }

std::optional<int64_t> ParseBytes(const std::string& text) {
  const std::string upper = absl::AsciiStrToUpper(text);
  absl::string_view number = upper;
  absl::ConsumeSuffix(&number, "B");
  absl::ConsumeSuffix(&number, "I");
  const size_t unit = number.empty() ? std::string::npos : std::string("KMGT").find(number.back());
  const int power = unit == std::string::npos ? 0 : static_cast<int>(unit) + 1;
  if (power > 0) number.remove_suffix(1);
  double bytes = 0;
  if (!absl::SimpleAtod(number, &bytes)) return std::nullopt;
  bytes = std::ldexp(bytes, 10 * power);
  if (!(bytes >= 1 && bytes < 0x1p62)) return std::nullopt;
  return static_cast<int64_t>(bytes);
}

}  // namespace bracket::server
