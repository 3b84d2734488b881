#include "lib/io/formats.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/io/file.h"
#include "lib/io/uai.h"
#include "lib/io/xmlbif.h"

namespace bracket {
namespace {

struct Format {
  const char* suffix;  // in lower case
  absl::StatusOr<Parsed<Model>> (*read)(std::string_view bytes, std::string_view file_name);
};

absl::StatusOr<Parsed<Model>> ReadUaiModel(std::string_view bytes, std::string_view file_name) {
  absl::StatusOr<Parsed<FactorGraph>> graph = ReadUai(bytes, file_name);
  if (!graph.ok()) return graph.status();
  return Parsed<Model>{{std::move(graph->value)}, std::move(graph->warnings)};
}

constexpr Format kFormats[] = {
    {".uai", ReadUaiModel}, {".xml", ReadXmlBif}, {".xmlbif", ReadXmlBif}, {".bifxml", ReadXmlBif}};

std::string_view LastComponent(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// In lower case, with its dot. Empty if there is none.
std::string Suffix(std::string_view path) {
  const std::string_view name = LastComponent(path);
  const size_t dot = name.rfind('.');
  return dot == std::string_view::npos ? "" : absl::AsciiStrToLower(std::string(name.substr(dot)));
}

const Format* FormatOf(std::string_view path) {
  const std::string suffix = Suffix(path);
  for (const Format& format : kFormats) {
    if (suffix == format.suffix) return &format;
  }
  return nullptr;
}

}  // namespace

std::optional<std::string> ModelNameOfFile(std::string_view file_name) {
  const std::string_view name = LastComponent(file_name);
  if (name.starts_with('.') || FormatOf(name) == nullptr) return std::nullopt;
  return std::string(name.substr(0, name.rfind('.')));
}

absl::StatusOr<Parsed<Model>> ReadModel(std::string_view bytes, std::string_view file_name) {
  if (const Format* format = FormatOf(file_name)) return format->read(bytes, file_name);
  // Another suffix is never tried as UAI: an LG file would pass for one, with other values.
  const std::string suffix = Suffix(file_name);
  if (suffix.empty()) return ReadUaiModel(bytes, file_name);
  std::string message = absl::StrCat(std::string(file_name), ": the suffix ", suffix,
                                     " names no model format; the known ones are");
  for (const Format& format : kFormats) absl::StrAppend(&message, " ", format.suffix);
  return absl::InvalidArgumentError(message);
}

absl::StatusOr<Parsed<Model>> ReadModelFile(const std::string& path) {
  const absl::StatusOr<FileBytes> file = FileBytes::Read(path);
  if (!file.ok()) return file.status();
  return ReadModel(file->view(), path);
}

}  // namespace bracket
