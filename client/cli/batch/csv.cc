#include "client/cli/batch/csv.h"

#include "absl/strings/ascii.h"

namespace bracket::cli {

size_t CsvParser::Parse(LineReader& lines, size_t ahead) {
  constexpr size_t kMostLines = 100;
  // Within a line, a stray quote is text, as in 5" pipe.
  Begin(CSV_REPALL_NL);
  Feed(*lines.Peek(ahead));
  if (complete_) return 1;
  // Across lines it must not swallow the rows that follow, so there the quoting has to be exact.
  Begin(CSV_REPALL_NL | CSV_STRICT);
  for (size_t taken = 0; taken < kMostLines;) {
    const std::optional<std::string_view> line = lines.Peek(ahead + taken++);
    if (!line || !Feed(*line)) break;
    if (complete_) return taken;
  }
  count_ = 0;
  return 0;
}

void CsvParser::Begin(unsigned char options) {
  csv_set_opts(&parser_, options);
  csv_fini(&parser_, nullptr, nullptr, nullptr);
  count_ = 0;
  complete_ = false;
}

bool CsvParser::Feed(std::string_view line) {
  const auto on_cell = [](void* bytes, size_t size, void* self) {
    CsvParser& parser = *static_cast<CsvParser*>(self);
    if (parser.count_ == parser.cells_.size()) parser.cells_.emplace_back();
    std::string& cell = parser.cells_[parser.count_++];
    if (size == 0) return cell.clear();
    const auto text = absl::StripAsciiWhitespace({static_cast<const char*>(bytes), size});
    cell.assign(text.data(), text.size());
  };
  const auto on_end = [](int, void* self) { static_cast<CsvParser*>(self)->complete_ = true; };
  // By default, its buffer would grow 128 bytes at a time.
  csv_set_blk_size(&parser_, line.size() + 128);
  return csv_parse(&parser_, line.data(), line.size(), on_cell, on_end, this) == line.size() &&
         csv_parse(&parser_, "\n", 1, on_cell, on_end, this) == 1;
}

void AppendCsvText(std::string_view text, std::string& csv) {
  if (text.empty()) return;
  std::string guarded;
  if (std::string_view("=+-@\t\r\n").find(text.front()) != std::string_view::npos) {
    text = (guarded = "'").append(text);
  }
  const size_t start = csv.size();
  const size_t most = 2 * text.size() + 2;
  csv.resize(start + most);
  csv.resize(start + csv_write(csv.data() + start, most, text.data(), text.size()));
}

}  // namespace bracket::cli
