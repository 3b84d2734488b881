#include "server/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace bracket::server {
namespace {

// The word at `index` of a file, if it is a positive number. No limit is written "max" or -1.
std::optional<double> NumberIn(const std::string& path, int index = 0) {
  std::ifstream file(path);
  std::string word;
  for (int i = 0; i <= index; ++i) file >> word;
  double limit = 0;
  if (!file || !absl::SimpleAtod(word, &limit) || !(limit > 0 && limit < 0x1p62))
    return std::nullopt;
  return limit;
}

template <typename T>
void Tighten(std::optional<T>& limit, std::optional<double> amount, std::optional<double> per = 1) {
  if (amount && per && (!limit || *amount / *per < static_cast<double>(*limit)))
    limit = static_cast<T>(*amount / *per);
}

void ReadGroup(const std::string& folder, const std::string& controller, ContainerLimits& limits) {
  if (controller.empty()) {
    Tighten(limits.memory_bytes, NumberIn(folder + "/memory.max"));
    Tighten(limits.cores, NumberIn(folder + "/cpu.max"), NumberIn(folder + "/cpu.max", 1));
  } else if (controller == "memory") {
    Tighten(limits.memory_bytes, NumberIn(folder + "/memory.limit_in_bytes"));
  } else if (controller == "cpu") {
    Tighten(limits.cores, NumberIn(folder + "/cpu.cfs_quota_us"),
            NumberIn(folder + "/cpu.cfs_period_us"));
  }
}

const ContainerLimits& OwnLimits() {
  static const ContainerLimits limits = ReadContainerLimits();
  return limits;
}

}  // namespace

ContainerLimits ReadContainerLimits(const std::string& root) {
  ContainerLimits limits;
  std::ifstream groups(root + "/proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH, and version 2 names no controllers.
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() < 3) continue;
    for (const std::string& controller : std::vector<std::string>(absl::StrSplit(parts[1], ','))) {
      // In a container the path may be the host's, and the group is then the mount's top.
      for (std::string path = parts[2] + "/"; path.find('/') != std::string::npos;) {
        path.erase(path.rfind('/'));
        ReadGroup(absl::StrCat(root, "/sys/fs/cgroup/", controller, path), controller, limits);
      }
    }
  }
  return limits;
}

int DefaultThreads() {
  cpu_set_t set;
  const int cores = sched_getaffinity(0, sizeof(set), &set) == 0
                        ? CPU_COUNT(&set)
                        : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  return static_cast<int>(std::min<double>(cores, std::ceil(OwnLimits().cores.value_or(cores))));
}

int64_t DefaultMemoryBytes() {
  const int64_t machine = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min(machine / 2, OwnLimits().memory_bytes.value_or(machine) / 4 * 3);
}

int64_t ProcessResidentBytes() {
  const double pages = NumberIn("/proc/self/statm", 1).value_or(0);
  return static_cast<int64_t>(pages) * sysconf(_SC_PAGESIZE);
}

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
