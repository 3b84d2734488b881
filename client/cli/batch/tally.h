#pragma once

#include <cstdint>
#include <string>

#include "bracket/v1/bracket.pb.h"
#include "client/cli/commands.h"

namespace bracket::cli {

// Counts a batch's results.
class Tally {
 public:
  void Count(const v1::Update& update);

  int64_t rows() const { return rows_; }
  // A bar, the rate and the time left. `expected_rows` is 0 if it is unknown.
  std::string ProgressText(double expected_rows) const;
  // Says on standard error which rows were not solved.
  ExitStatus Conclude() const;

 private:
  const Clock::time_point start_ = Clock::now();
  int64_t rows_ = 0;
  int64_t failed_ = 0;
  int64_t impossible_ = 0;
  int64_t stopped_ = 0;
  std::string first_error_;
};

}  // namespace bracket::cli
