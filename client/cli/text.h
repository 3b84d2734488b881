#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/generated_enum_reflection.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The pieces of text that the CLI's output is made of.
namespace bracket::cli {

// How the command line spells an enum's value: ALGORITHM_MBE_MM is mbe-mm.
std::string Spelling(const google::protobuf::EnumValueDescriptor& value);

// The same, and "?" for a value that is newer than this program.
template <typename Enum>
requires std::is_enum_v<Enum> std::string Spelling(Enum number) {
  const auto* value = google::protobuf::GetEnumDescriptor<Enum>()->FindValueByNumber(number);
  return value != nullptr ? Spelling(*value) : "?";
}

// The option --some-field sets some_field.
std::string OptionName(const std::string& field);

// `text`, escaped if it is not UTF-8 and so could not go in a message's string.
std::string ValidUtf8(const std::string& text);

// `text` with each control character as \u00XX, which a terminal shows and JSON reads as the same.
// In text that is not UTF-8, every byte past ASCII is escaped too.
std::string Printable(std::string_view text);
// The same, but for line feeds.
std::string PrintableLines(std::string_view text);

std::string CountText(int64_t count);  // 1,234,567
std::string BytesText(int64_t bytes);  // 1.2 MiB

// Up to `width` characters: solid up to the share `sure`, and shaded from there to `possible`.
std::string BarText(double sure, double possible, int width);

// Lines with the rows' cells, made printable, in aligned columns.
using Rows = std::vector<std::vector<std::string>>;
std::string TableText(Rows rows);

}  // namespace bracket::cli
