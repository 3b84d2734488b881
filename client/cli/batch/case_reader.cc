#include "client/cli/batch/case_reader.h"

#include <algorithm>

namespace bracket::cli {

bool CaseReader::Read(Client::Cases& cases) {
  constexpr int kMostCases = 512;
  constexpr int64_t kMostBytes = 64 << 10;
  constexpr int kWaitMilliseconds = 100;
  const int64_t start = lines_.position();
  bool more = true;
  while (cases.size() < kMostCases && lines_.position() - start < kMostBytes &&
         lines_.Ready(cases.empty() ? kWaitMilliseconds : 0) &&
         (more = lines_.Peek().has_value())) {
    const Row* row = rows_.Next();
    if (row == nullptr) continue;
    v1::Case& added = *cases.Add();
    added.set_row(++cases_read_);
    added.set_id(row->id.data(), row->id.size());
    for (const std::string_view state : row->states) {
      std::string& cell = *added.add_states();
      if (!state.empty()) cell = state;
    }
    const std::lock_guard lock(mutex_);
    unanswered_.push_back({row->line, row->fault});
  }
  bytes_read_ = lines_.position();
  return more;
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
