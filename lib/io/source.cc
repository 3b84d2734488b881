#include "lib/io/source.h"

#include <algorithm>
#include <locale>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace bracket {

bool IsUtf8(std::string_view text) {
  using Decoder = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  if (std::all_of(text.begin(), text.end(), absl::ascii_isascii)) return true;
  const std::u8string units(text.begin(), text.end());
  std::mbstate_t state = {};
  // The standard library's decoder lets surrogates through.
  const auto surrogate = [](char8_t first, char8_t next) { return first == 0xED && next >= 0xA0; };
  return std::use_facet<Decoder>(std::locale::classic())
                 .length(state, units.data(), units.data() + units.size(), units.size()) ==
             units.size() &&
         std::adjacent_find(units.begin(), units.end(), surrogate) == units.end();
}

std::string Source::Message(int64_t at, const std::string& what, const std::string& cause) const {
  const std::string_view before = bytes.substr(0, std::max<int64_t>(at, 0));
  const char line_end = bytes.find('\n') == std::string_view::npos ? '\r' : '\n';
  const int64_t line = 1 + std::count(before.begin(), before.end(), line_end);
  return absl::StrCat(std::string(file_name), ":", line, ": ", what, ": ", cause);
}

absl::Status Source::Error(int64_t at, const std::string& what, const std::string& cause) const {
  return absl::InvalidArgumentError(Message(at, what, cause));
}

absl::Status Source::TooLarge(int64_t at, const std::string& what, const std::string& cause) const {
  return absl::ResourceExhaustedError(Message(at, what, cause));
}

std::string_view WithoutByteOrderMark(std::string_view bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  return bytes.substr(bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

std::string Quoted(std::string_view text) {
  constexpr size_t kShown = 64;
  size_t size = std::min(text.size(), kShown);
  // A cut falls between characters.
  while (size < text.size() && size > kShown - 3 && (text[size] & 0xC0) == 0x80) --size;
  const std::string shown(text.substr(0, size));
  return absl::StrCat("\"", IsUtf8(shown) ? absl::Utf8SafeCEscape(shown) : absl::CHexEscape(shown),
                      size < text.size() ? "...\"" : "\"");
}

const char* NameFault(std::string_view name) {
  if (name.empty()) return "is empty";
  if (std::any_of(name.begin(), name.end(), absl::ascii_iscntrl))
    return "holds a control character";
  return IsUtf8(name) ? nullptr : "is not UTF-8; save the file as UTF-8";
}

}  // namespace bracket
