#include "client/cli/batch/row_reader.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_cat.h"
#include "client/cli/text.h"
#include "lib/io/source.h"

namespace bracket::cli {

RowReader::RowReader(LineReader& lines, const Header& header) : lines_(lines), header_(header) {
  parser_.set_separator(header.separator);
}

const Row* RowReader::Next() {
  row_.line = lines_.line_number();
  const size_t length = parser_.Parse(lines_);
  lines_.Skip(std::max<size_t>(length, 1));
  const auto cells = parser_.cells();
  if (length > 0 && std::all_of(cells.begin(), cells.end(), std::mem_fn(&std::string::empty)))
    return nullptr;
  row_.id = "";
  row_.states.clear();
  row_.fault = length > 0 ? SortCells() : "a quote is never closed";
  if (!row_.fault.empty()) row_.states.clear();
  return &row_;
}

std::string RowReader::SortCells() {
  using Role = Header::Role;
  const auto cells = parser_.cells();
  std::string fault;
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string& cell = cells[i];
    const Role role = i < header_.roles.size() ? header_.roles[i] : Role::kUnnamed;
    if (role == Role::kIgnored) continue;
    if (!cell.empty() && !IsUtf8(cell)) {
      if (fault.empty()) fault = absl::StrCat("column ", i + 1, ": ", kNotUtf8);
    } else if (role == Role::kVariable) {
      row_.states.push_back(cell);
    } else if (role == Role::kId) {
      row_.id = cell;
    } else if (!cell.empty() && fault.empty()) {
      fault =
          absl::StrCat("column ", i + 1, " holds ", Quoted(cell), " and has no name in the header",
                       i < header_.roles.size() ? " (--ignore \"\" skips such columns)" : "");
    }
  }
  // The missing cells need not be the last ones.
  if (cells.size() >= header_.width) return fault;
  return absl::StrCat("the row has ", cells.size(), " of the header's ", header_.width, " cells");
}

}  // namespace bracket::cli
