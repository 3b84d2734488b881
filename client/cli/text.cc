#include "client/cli/text.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "lib/io/source.h"

namespace bracket::cli {
namespace {

size_t Characters(const std::string& utf8) {
  return std::count_if(utf8.begin(), utf8.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string Escaped(std::string_view text, bool keep_lines) {
  const bool utf8 = IsUtf8(text);
  std::string shown;
  shown.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    // UTF-8 writes the controls from U+0080 to U+009F as 0xC2 and then that byte.
    const bool c1 = utf8 && text[i] == '\xc2' && static_cast<unsigned char>(text[i + 1]) < 0xa0;
    const unsigned char byte = text[c1 ? ++i : i];
    if (c1 || (absl::ascii_iscntrl(byte) && !(keep_lines && byte == '\n'))) {
      absl::StrAppendFormat(&shown, "\\u%04x", byte);
    } else if (!utf8 && !absl::ascii_isascii(byte)) {
      absl::StrAppendFormat(&shown, "\\x%02x", byte);
    } else {
      shown += static_cast<char>(byte);
    }
  }
  return shown;
}

}  // namespace

std::string Spelling(const google::protobuf::EnumValueDescriptor& value) {
  const size_t prefix = value.type()->value(0)->name().rfind("UNSPECIFIED");
  return absl::StrReplaceAll(absl::AsciiStrToLower(value.name().substr(prefix)), {{"_", "-"}});
}

std::string OptionName(const std::string& field) {
  return "--" + absl::StrReplaceAll(field, {{"_", "-"}});
}

std::string ValidUtf8(const std::string& text) {
  return IsUtf8(text) ? text : absl::CHexEscape(text);
}

std::string Printable(std::string_view text) { return Escaped(text, false); }

std::string PrintableLines(std::string_view text) { return Escaped(text, true); }

std::string CountText(int64_t count) {
  std::string text = std::to_string(count);
  for (int at = static_cast<int>(text.size()) - 3; at > 0; at -= 3) text.insert(at, ",");
  return text;
}

std::string BytesText(int64_t bytes) {
  if (bytes < 1024) return absl::StrFormat("%d B", bytes);
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB"};
  double amount = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return absl::StrFormat("%.1f %s", amount, kUnits[unit]);
}

std::string BarText(double sure, double possible, int width) {
  constexpr std::array kEighths = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths = std::lround(std::clamp(sure, 0.0, 1.0) * width * 8);
  const auto shaded = std::lround(std::clamp(possible, 0.0, 1.0) * width) - eighths / 8;
  std::string bar;
  for (int i = 0; i < eighths / 8; ++i) bar += "█";
  if (shaded == 0 || possible <= sure) return bar + kEighths[eighths % 8];
  for (int i = 0; i < shaded; ++i) bar += "░";
  return bar;
}

std::string TableText(Rows rows) {
  std::vector<size_t> widths;
  for (auto& row : rows) {
    for (std::string& cell : row) cell = Printable(cell);
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Characters(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      text += row[i];
      if (i + 1 < row.size()) text.append(widths[i] - Characters(row[i]) + 2, ' ');
    }
    text += '\n';
  }
  return text;
}

}  // namespace bracket::cli
