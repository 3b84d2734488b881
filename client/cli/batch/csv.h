#pragma once

#include <csv.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/batch/line_reader.h"

namespace bracket::cli {

// Splits lines into cells with libcsv.
class CsvParser {
 public:
  CsvParser() { csv_init(&parser_, 0); }
  CsvParser(const CsvParser&) = delete;
  ~CsvParser() { csv_free(&parser_); }

  void set_separator(char separator) { csv_set_delim(&parser_, separator); }

  // Parses the record that starts `ahead` lines after the next, which must exist. Returns how many
  // lines it takes: more than one if a quoted cell holds line breaks, and 0 if a quote is never
  // closed.
  size_t Parse(LineReader& lines, size_t ahead = 0);

  // Of that record, without the spaces around each. An empty line has none.
  std::span<const std::string> cells() const { return {cells_.data(), count_}; }

 private:
  void Begin(unsigned char options);
  // False for a fault in strict mode.
  bool Feed(std::string_view line);

  csv_parser parser_;
  std::vector<std::string> cells_;  // kept for their memory; the first `count_` are in use
  size_t count_ = 0;
  bool complete_ = false;
};

// Appends a cell of text in quotes. One that a spreadsheet would run as a formula gets a leading
// apostrophe.
void AppendCsvText(std::string_view text, std::string& csv);

}  // namespace bracket::cli
