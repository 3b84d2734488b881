#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/batch/csv.h"
#include "client/cli/batch/header.h"

namespace bracket::cli {

struct Row {
  int64_t line = 0;
  std::string fault;  // why the row is no case, if it is none
  // Both are UTF-8.
  std::string_view id;
  std::vector<std::string_view> states;  // one for each of the header's variables; none at a fault
};

// The rows below a header.
class RowReader {
 public:
  // Both must outlive the reader.
  RowReader(LineReader& lines, const Header& header);

  // Reads from the next line, which must exist. Null for a row with no text, and otherwise valid
  // until the next call.
  const Row* Next();

 private:
  // Returns the fault.
  std::string SortCells();

  LineReader& lines_;
  const Header& header_;
  CsvParser parser_;
  Row row_;
};

}  // namespace bracket::cli
