#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>

#include "client/cli/batch/row_reader.h"
#include "client/client.h"

namespace bracket::cli {

// Turns the rows below a header into cases, and their updates into results. One thread may read
// while another uses the other methods.
class CaseReader {
 public:
  // Both must outlive the reader.
  CaseReader(LineReader& lines, const Header& header) : lines_(lines), rows_(lines, header) {}

  // A Client::CaseSource. Rows with no text are skipped, and the others numbered from 1.
  bool Read(Client::Cases& cases);

  // Takes each case's update in order, and gives an error its file and line. The result is valid
  // until the next call, and no longer than `update`.
  const v1::Update& Complete(const v1::Update& update);

  // How many cases a file of this size has, going by those so far.
  double EstimateCases(int64_t file_bytes) const;

 private:
  // A faulty row is sent with no states, so that the service fails it in its place among the
  // others. Its true cause stays here.
  struct Origin {
    int64_t line = 0;
    std::string fault;
  };

  LineReader& lines_;
  RowReader rows_;
  v1::Update failed_;
  std::atomic<int64_t> cases_read_ = 0;
  std::atomic<int64_t> bytes_read_ = 0;

  std::mutex mutex_;
  std::deque<Origin> unanswered_;
};

}  // namespace bracket::cli
