#pragma once

#include <optional>
#include <string>

#include "client/cli/arguments.h"
#include "client/cli/batch/results.h"
#include "client/cli/output_file.h"

namespace bracket::cli {

// Gathers a batch's results in their format, and sends them to a file or to standard output.
class ResultWriter {
 public:
  // `table` is for CSV. `file`, if not null, must outlive the writer.
  ResultWriter(Format format, std::optional<ResultTable> table, OutputFile* file);

  void Add(const v1::Update& update);
  absl::Status Flush();

  bool terminal() const { return terminal_; }

 private:
  const Format format_;
  const std::optional<ResultTable> table_;
  OutputFile* const file_;
  const bool terminal_;
  std::string pending_;
};

}  // namespace bracket::cli
