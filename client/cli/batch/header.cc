#include "client/cli/batch/header.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "client/cli/batch/csv.h"
#include "client/cli/text.h"
#include "lib/io/source.h"
#include "server/errors.h"
#include "server/names.h"

namespace bracket::cli {
namespace {

using Role = Header::Role;
using server::FoldName;

constexpr size_t kLinesSearched = 50;
constexpr const char* kSeparators = ",;\t";

// One way to read one line as the header.
struct Candidate {
  size_t ahead = 0;
  char separator = ',';
  int known = 0;   // cells that name a column
  int filled = 0;  // cells that are not empty

  // Among lines that name equally many, the first wins, unless it has one cell as titles do.
  bool Beats(const Candidate& other) const {
    const auto rank = [&](const Candidate& one) {
      return std::tuple(one.known, ahead == other.ahead ? one.filled : std::min(one.filled, 2));
    };
    return rank(*this) > rank(other);
  }
};

// Excel reads a first line such as "sep=;" as naming the separator.
std::optional<char> DeclaredSeparator(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (!line.starts_with("sep=") || line.size() < 5 || line.size() > 6) return std::nullopt;
  return line[4];
}

class HeaderReader {
 public:
  HeaderReader(LineReader& lines, const Model& names, const OtherColumns& others)
      : lines_(lines), names_(names), others_(others) {
    for (const std::string& name : others.ignored) other_roles_[FoldName(name)] = Role::kIgnored;
    if (!others.id.empty()) other_roles_[FoldName(others.id)] = Role::kId;
    // Indices are left out: the cases of a model without names are full of them.
    for (const std::string& name : names.variable_names) folded_names_.insert(FoldName(name));
  }

  absl::StatusOr<Parsed<Header>> Read() {
    std::string separators = kSeparators;
    if (const auto declared = DeclaredSeparator(lines_.Peek().value_or(""))) {
      separators = *declared;
      lines_.Skip();
    }
    const Candidate best = Search(separators);
    if (best.filled == 0) {
      BRACKET_RETURN_IF_ERROR(lines_.status());
      return Error("there is no header: a line with the names of the observed variables");
    }
    Parsed<Header> header{{.separator = best.separator}};
    if (first_filled_ < best.ahead) {
      header.warnings.push_back(lines_.Message(lines_.line_number() + best.ahead,
                                               "this is the header; the lines above are skipped"));
    }
    lines_.Skip(best.ahead);
    parser_.set_separator(best.separator);
    const size_t length = parser_.Parse(lines_);
    BRACKET_RETURN_IF_ERROR(AssignRoles(header.value));
    lines_.Skip(length);
    return header;
  }

 private:
  absl::Status Error(const std::string& cause) const {
    return absl::InvalidArgumentError(lines_.Message(lines_.line_number(), cause));
  }

  Candidate Search(const std::string& separators) {
    Candidate best;
    for (size_t ahead = 0; ahead < kLinesSearched && lines_.Peek(ahead); ++ahead) {
      Candidate line{.ahead = ahead};
      for (const char separator : separators) {
        const Candidate reading = Judge(ahead, separator);
        if (reading.Beats(line)) line = reading;
      }
      if (line.Beats(best)) best = line;
      if (best.filled == 0) first_filled_ = ahead + 1;
      // A pipe's writer may wait for answers before it sends more.
      if (best.filled > 1 && best.known == best.filled) break;
    }
    return best;
  }

  Candidate Judge(size_t ahead, char separator) {
    Candidate candidate{.ahead = ahead, .separator = separator};
    parser_.set_separator(separator);
    parser_.Parse(lines_, ahead);
    for (const std::string& cell : parser_.cells()) {
      const std::string folded = FoldName(cell);
      if (folded.empty()) continue;
      // Under the wrong separator, an empty row is one cell of the right ones.
      candidate.filled += folded.find_first_not_of(kSeparators) != std::string::npos;
      candidate.known += folded_names_.contains(folded) || other_roles_.contains(folded);
    }
    return candidate;
  }

  absl::Status AssignRoles(Header& header) const {
    server::NameFinder finder(names_, server::NameFinder::Indices::kOnlyWithoutNames);
    absl::flat_hash_map<int, size_t> columns;  // by variable, and by -1 for the ID
    for (const std::string& cell : parser_.cells()) {
      const size_t column = header.roles.size() + 1;
      if (!IsUtf8(cell) || cell.find('\0') != std::string::npos) return Error(kNotUtf8);
      const std::string folded = FoldName(cell);
      const auto other = other_roles_.find(folded);
      const Role role = other != other_roles_.end() ? other->second
                        : folded.empty()            ? Role::kUnnamed
                                                    : Role::kVariable;
      header.roles.push_back(role);
      if (!folded.empty()) header.width = column;
      if (role == Role::kUnnamed || role == Role::kIgnored) continue;
      const absl::StatusOr<int> variable = role == Role::kId ? -1 : finder.Variable(cell);
      if (!variable.ok()) {
        return Error(
            absl::StrCat("column ", column, ": ", variable.status().message(),
                         " (--id COLUMN passes a column through, and --ignore COLUMN skips one)"));
      }
      if (const auto [first, is_new] = columns.emplace(*variable, column); !is_new) {
        return Error(
            absl::StrCat("columns ", first->second, " and ", column, " are both ", Quoted(cell)));
      }
      if (role == Role::kId) {
        header.id = cell;
      } else {
        header.variables.push_back(names_.VariableName(*variable));
      }
    }
    if (!others_.id.empty() && !header.id) {
      return Error("the header has no column " + Quoted(others_.id) + ", which --id names");
    }
    if (header.variables.empty()) return Error("the header names no variable");
    return absl::OkStatus();
  }

  LineReader& lines_;
  const Model& names_;
  const OtherColumns& others_;
  absl::flat_hash_set<std::string> folded_names_;
  absl::flat_hash_map<std::string, Role> other_roles_;
  CsvParser parser_;
  size_t first_filled_ = 0;  // the first line with any text
};

}  // namespace

absl::StatusOr<Parsed<Header>> ReadHeader(LineReader& lines, const Model& names,
                                          const OtherColumns& others) {
  return HeaderReader(lines, names, others).Read();
}

}  // namespace bracket::cli
