#include "lib/generate/settings.h"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <type_traits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace bracket {
namespace {

constexpr const char* kFamilyNames[] = {"random", "noisy-or", "grid", "ising", "coding"};

// Copies the options that are set into the settings, and keeps the first fault.
class Checker {
 public:
  explicit Checker(Family family) : family_(family) {}

  template <typename T, typename Setting>
  void Take(const char* field, std::optional<T> option, std::initializer_list<Family> families,
            std::type_identity_t<T> low, std::type_identity_t<T> high, Setting& setting) {
    if (!option) return;
    if (std::find(families.begin(), families.end(), family_) == families.end()) {
      Fail(field, absl::StrCat("does not apply to the ", kFamilyNames[static_cast<int>(family_)],
                               " family"));
    } else if (InRange(field, *option, low, high)) {
      setting = *option;
    }
  }

  template <typename T>
  bool InRange(const char* field, T value, T low, T high) {
    if (value >= low && value <= high) return true;
    Fail(field, absl::StrCat("must be from ", low, " to ", high, ", not ", value));
    return false;
  }

  void Fail(const char* field, const std::string& cause) {
    status_.Update(absl::InvalidArgumentError(absl::StrCat(field, ": ", cause)));
  }

  const absl::Status& status() const { return status_; }

 private:
  const Family family_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Family> FamilyNamed(std::string_view name) {
  const auto* found = std::find(std::begin(kFamilyNames), std::end(kFamilyNames), name);
  if (found != std::end(kFamilyNames)) return static_cast<Family>(found - kFamilyNames);
  return absl::InvalidArgumentError(absl::StrCat(
      "family: \"", std::string(name), "\" is not one of ", absl::StrJoin(kFamilyNames, ", ")));
}

absl::StatusOr<FamilySettings> ResolveSettings(const GenerateOptions& options) {
  using enum Family;
  constexpr int kMost = kMaxGeneratedVariables;
  constexpr int kMaxParents = 24;
  constexpr double kMaxLog = 1e4;
  FamilySettings to{.family = options.family};
  Checker check(options.family);

  check.Take("variables", options.variables, {kRandom, kNoisyOr}, 1, kMost, to.variables);
  const int64_t pairs = int64_t{to.variables} * (to.variables - 1) / 2;
  const auto max_edges = static_cast<int>(std::min<int64_t>(pairs, 4 * kMost));
  check.Take("edges", options.edges, {kRandom, kNoisyOr}, 0, max_edges, to.edges);
  if (options.edges && options.parents) check.Fail("edges", "cannot be set along with parents");
  check.Take("states", options.states, {kRandom, kGrid}, 1, 1 << 16, to.states);
  check.Take("noise", options.noise, {kNoisyOr}, 0, 1, to.noise);
  check.Take("leak", options.leak, {kNoisyOr}, 0, 1, to.leak);

  check.Take("rows", options.rows, {kGrid, kIsing}, 1, kMost, to.rows);
  to.columns = to.rows;
  check.Take("columns", options.columns, {kGrid, kIsing}, 1, kMost, to.columns);
  if (int64_t{to.rows} * to.columns > kMost) {
    check.Fail("rows", absl::StrCat("times columns must be at most ", kMost));
  } else if (to.family == kGrid || to.family == kIsing) {
    to.variables = to.rows * to.columns;
  }
  check.Take("coupling", options.coupling, {kIsing}, 0, kMaxLog, to.coupling);
  check.Take("field", options.field, {kIsing}, 0, kMaxLog, to.field);
  check.Take("wrap", options.wrap, {kIsing}, false, true, to.wrap);

  check.Take("bits", options.bits, {kCoding}, 1, kMost / 2, to.bits);
  check.Take("sigma", options.sigma, {kCoding}, 1e-3, 1e3, to.sigma);
  const bool coding = to.family == kCoding;
  if (coding) {
    to.variables = 2 * to.bits;
    to.parents = std::min(4, to.bits);
  }
  check.Take("parents", options.parents, {kRandom, kNoisyOr, kCoding}, coding ? 1 : 0,
             coding ? std::min(kMaxParents, to.bits) : kMaxParents, to.parents);

  check.InRange("evidence", options.evidence, 0, to.variables);
  if (!check.status().ok()) return check.status();
  return to;
}

}  // namespace bracket
