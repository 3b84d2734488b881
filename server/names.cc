#include "server/names.h"

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <cwctype>
#include <limits>
#include <numeric>
#include <optional>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "server/errors.h"

namespace bracket::server {
namespace {

constexpr int kSeveral = -1;  // names fold to the same
constexpr size_t kNamesShown = 8;
constexpr size_t kNearestShown = 3;

// The insertions, deletions and replacements that turn one text into the other.
int EditDistance(const std::string& a, const std::string& b) {
  std::vector<int> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    int diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const int replaced = diagonal + (letter != b[j - 1] ? 1 : 0);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

// Those that are within a few slips of `folded` or contain it, nearest first.
std::vector<std::string> NearestNames(const std::string& folded,
                                      const std::vector<std::string>& names) {
  constexpr size_t kLongestCompared = 100;
  if (folded.empty() || folded.size() > kLongestCompared) return {};
  const int slips = 1 + static_cast<int>(folded.size()) / 4;
  std::vector<std::pair<int, size_t>> near;
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string other = FoldName(names[i]);
    const bool comparable = std::abs(std::ssize(other) - std::ssize(folded)) <= slips;
    const int distance = comparable ? EditDistance(folded, other) : slips + 1;
    if (distance <= slips || (folded.size() > 2 && absl::StrContains(other, folded)))
      near.emplace_back(distance, i);
  }
  std::sort(near.begin(), near.end());
  std::vector<std::string> nearest;
  for (const auto& [distance, i] : near) {
    // Beside names that differ only in their case, others would distract.
    if (nearest.size() == kNearestShown || (near[0].first == 0 && distance > 0)) break;
    nearest.push_back(names[i]);
  }
  return nearest;
}

std::string QuotedList(const std::vector<std::string>& names, const char* separator) {
  const size_t shown = std::min(names.size(), kNamesShown);
  const auto quote = [](std::string* text, const std::string& name) { *text += Quoted(name); };
  return absl::StrJoin(names.data(), names.data() + shown, separator, quote) +
         (shown < names.size() ? absl::StrCat(" and ", names.size() - shown, " more") : "");
}

// What to say after a name that fits none of `count` choices, whose `names` may be missing.
std::string Advice(const std::string& folded, const char* owner, int count,
                   const std::vector<std::string>& names) {
  if (names.empty()) return absl::StrCat("; ", owner, " has ", count, ", numbered from 0");
  const std::vector<std::string> nearest = NearestNames(folded, names);
  if (nearest.empty()) return absl::StrCat("; ", owner, " has ", QuotedList(names, ", "));
  return absl::StrCat("; did you mean ", QuotedList(nearest, " or "), "?");
}

std::optional<int> IndexBelow(const std::string& folded, int count) {
  int index = 0;
  if (!absl::SimpleAtoi(folded, &index) || index < 0 || index >= count) return std::nullopt;
  return index;
}

// Text that is very long or not UTF-8 has only its ASCII letters changed.
std::string InLowerCase(std::string text) {
  absl::AsciiStrToLower(&text);
  constexpr size_t kLongestDecoded = 4096;
  if (text.size() > kLongestDecoded || std::all_of(text.begin(), text.end(), absl::ascii_isascii))
    return text;
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const absl::Cleanup restore = [before = uselocale(utf8)] { uselocale(before); };
  std::wstring wide(text.size(), 0);
  if (std::mbstowcs(wide.data(), text.c_str(), wide.size()) > wide.size()) return text;
  for (wchar_t& letter : wide) letter = static_cast<wchar_t>(std::towlower(letter));
  text.resize(std::wcstombs(nullptr, wide.c_str(), 0));
  std::wcstombs(text.data(), wide.c_str(), text.size());
  return text;
}

void DropZerosAfterPoint(std::string& text) {
  constexpr size_t kThousandsDigits = 3;
  const size_t point = text.find_first_not_of("-0123456789");
  if (point == std::string::npos || point == 0 || text[point] != '.' ||
      text.find_first_not_of("0123456789", point + 1) != std::string::npos) {
    return;
  }
  // 1.000 may be a thousand.
  if (text.size() == point + 1 + kThousandsDigits && text[text[0] == '-' ? 1 : 0] != '0') return;
  const size_t last = text.find_last_not_of('0');
  text.resize(last == point ? point : last + 1);
}

}  // namespace

std::string FoldName(const std::string& name) {
  std::string folded = InLowerCase(absl::StrReplaceAll(name, {{"\u00a0", " "}}));
  absl::StripAsciiWhitespace(&folded);
  DropZerosAfterPoint(folded);
  return folded;
}

absl::StatusOr<int> NameFinder::Variable(const std::string& name) {
  const auto exact = model_.variables_by_name.find(name);
  if (exact != model_.variables_by_name.end()) return exact->second;
  if (folded_variables_.empty()) {
    for (int variable = 0; variable < model_.variable_names.size(); ++variable) {
      const auto [entry, is_new] =
          folded_variables_.emplace(FoldName(model_.variable_names[variable]), variable);
      if (!is_new) entry->second = kSeveral;
      numbered_by_file_ &= IndexBelow(entry->first, std::numeric_limits<int>::max()).has_value();
    }
  }
  const std::string folded = FoldName(name);
  if (const auto found = folded_variables_.find(folded); found != folded_variables_.end()) {
    if (found->second != kSeveral) return found->second;
  } else if (const auto index = IndexBelow(folded, model_.variable_count());
             index && takes_indices_ && !numbered_by_file_) {
    return *index;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("no variable is named ", Quoted(name),
                   Advice(folded, "the model", model_.variable_count(), model_.variable_names)));
}

absl::StatusOr<int> NameFinder::State(int variable, const std::string& name) const {
  const std::vector<std::string> none;
  const std::vector<std::string>& names = model_.named() ? model_.state_names[variable] : none;
  const auto exact = std::find(names.begin(), names.end(), name);
  if (exact != names.end()) return static_cast<int>(exact - names.begin());
  const std::string folded = FoldName(name);
  std::optional<int> found;
  for (int state = 0; state < names.size(); ++state) {
    if (FoldName(names[state]) == folded) found = found ? kSeveral : state;
  }
  if (!found && takes_indices_) found = IndexBelow(folded, model_.domains[variable]);
  if (found && *found != kSeveral) return *found;
  return absl::InvalidArgumentError(
      absl::StrCat("variable ", model_.Label(variable), " has no state named ", Quoted(name),
                   Advice(folded, "it", model_.domains[variable], names)));
}

absl::StatusOr<int> InField(const char* field, const absl::StatusOr<int>& found) {
  if (found.ok()) return found;
  return absl::InvalidArgumentError(absl::StrCat(field, ": ", found.status().message()));
}

}  // namespace bracket::server
