#include "client/cli/batch/case_reader.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/cli/text.h"
#include "lib/io/source.h"

namespace bracket::cli {

CaseReader::CaseReader(LineReader& lines, const Header& header) : lines_(lines), header_(header) {
  parser_.set_separator(header.separator);
}

bool CaseReader::Read(Client::Cases& cases) {
  constexpr int kMostCases = 512;
  constexpr int64_t kMostBytes = 64 << 10;
  constexpr int kWaitMilliseconds = 100;
  const int64_t start = lines_.position();
  bool more = true;
  while (cases.size() < kMostCases && lines_.position() - start < kMostBytes &&
         lines_.Ready(cases.empty() ? kWaitMilliseconds : 0) &&
         (more = lines_.Peek().has_value())) {
    const int64_t line = lines_.line_number();
    const size_t length = parser_.Parse(lines_);
    lines_.Skip(std::max<size_t>(length, 1));
    const auto cells = parser_.cells();
    if (length > 0 && std::all_of(cells.begin(), cells.end(), std::mem_fn(&std::string::empty)))
      continue;
    v1::Case& added = *cases.Add();
    added.set_row(++cases_read_);
    std::string fault = length > 0 ? Fill(added) : "a quote is never closed";
    if (!fault.empty()) added.clear_states();
    const std::lock_guard lock(mutex_);
    unanswered_.push_back({line, std::move(fault)});
  }
  bytes_read_ = lines_.position();
  return more;
}

std::string CaseReader::Fill(v1::Case& added) const {
  using Role = Header::Role;
  const auto cells = parser_.cells();
  const size_t columns = header_.roles.size();
  std::string fault;
  added.mutable_states()->Reserve(static_cast<int>(header_.variables.size()));
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string& cell = cells[i];
    const Role role = i < columns ? header_.roles[i] : Role::kUnnamed;
    if (role == Role::kIgnored) continue;
    if (!cell.empty() && !IsUtf8(cell)) {
      if (fault.empty()) fault = absl::StrCat("column ", i + 1, ": ", kNotUtf8);
    } else if (role == Role::kVariable) {
      added.add_states(cell);
    } else if (role == Role::kId) {
      added.set_id(cell);
    } else if (!cell.empty() && fault.empty()) {
      fault =
          absl::StrCat("column ", i + 1, " holds ", Quoted(cell), " and has no name in the header");
    }
  }
  // The missing cells need not be the last ones.
  if (cells.size() >= columns) return fault;
  return absl::StrCat("the row has ", cells.size(), " of the header's ", columns, " cells");
}

const v1::Update& CaseReader::Complete(const v1::Update& update) {
  const std::lock_guard lock(mutex_);
  const Origin origin = std::move(unanswered_.front());
  unanswered_.pop_front();
  if (update.outcome() != v1::OUTCOME_FAILED) return update;
  failed_ = update;
  failed_.set_error(
      lines_.Message(origin.line, origin.fault.empty() ? update.error() : origin.fault));
  return failed_;
}

double CaseReader::EstimateCases(int64_t file_bytes) const {
  return static_cast<double>(cases_read_) * file_bytes / std::max<int64_t>(bytes_read_, 1);
}

}  // namespace bracket::cli
