// Reads each input as a batch's table of cases, for a model with names and for one without.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "client/cli/batch/row_reader.h"
#include "lib/io/source.h"
#include "tests/fuzz/invariants.h"

namespace bracket::fuzz {
namespace {

constexpr char kTableName[] = "table";

Model TableNames(bool named) {
  Model names;
  names.domains = {2, 2, 2};
  if (!named) return names;
  names.variable_names = {"Rain", "a,b", "rain"};
  names.variables_by_name = {{"Rain", 0}, {"a,b", 1}, {"rain", 2}};
  names.state_names.assign(3, {"yes", "no"});
  return names;
}

void FuzzTable(int file, int64_t size, const Model& names) {
  lseek(file, 0, SEEK_SET);
  cli::LineReader lines(file, kTableName);
  const absl::StatusOr<Parsed<cli::Header>> header =
      cli::ReadHeader(lines, names, {"id", {"note"}});
  if (!header.ok()) {
    const std::string message(header.status().message());
    return Require(absl::IsInvalidArgument(header.status()) && message.starts_with(kTableName) &&
                       IsUtf8(message),
                   "a refusal blames the file");
  }
  cli::RowReader rows(lines, header->value);
  while (lines.Peek()) {
    const int64_t line = lines.line_number();
    const cli::Row* row = rows.Next();
    Require(lines.line_number() > line, "each row takes a line");
    if (row == nullptr) continue;
    Require(row->line == line, "a row knows its line");
    Require(row->states.size() == (row->fault.empty() ? header->value.variables.size() : 0),
            "a case has a state for each column");
    Require(IsUtf8(row->id) && IsUtf8(row->fault) &&
                std::all_of(row->states.begin(), row->states.end(), IsUtf8),
            "all text can go in a message");
  }
  Require(lines.status().ok() && lines.position() == size, "the whole file is read");
}

}  // namespace
}  // namespace bracket::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const int file = memfd_create("table", 0);
  bracket::fuzz::Require(write(file, data, size) == size, "the input is written");
  for (const bool named : {true, false}) {
    bracket::fuzz::FuzzTable(file, static_cast<int64_t>(size), bracket::fuzz::TableNames(named));
  }
  close(file);
  return 0;
}
