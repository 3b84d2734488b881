#include "lib/io/formats.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/io/cfn.h"
#include "lib/io/compression.h"
#include "lib/io/ergo.h"
#include "lib/io/file.h"
#include "lib/io/libdai.h"
#include "lib/io/network/bif.h"
#include "lib/io/network/hugin.h"
#include "lib/io/network/writers.h"
#include "lib/io/network/xdsl.h"
#include "lib/io/network/xmlbif.h"
#include "lib/io/source.h"
#include "lib/io/status_macros.h"
#include "lib/io/uai.h"
#include "lib/io/wcsp.h"

namespace bracket {
namespace {

struct Format {
  const char* suffix;  // in lower case
  absl::StatusOr<Parsed<Model>> (*read)(std::string_view bytes, std::string_view file_name,
                                        const ReadOptions& options);
  // Null if the format is only read. The model that it gets has no noisy nodes.
  absl::StatusOr<Parsed<std::string>> (*write)(const Model& model) = nullptr;
};

// The first is the format of a name without a suffix.
constexpr Format kFormats[] = {
    {".uai", ReadUai, WritePortableUai},
    {".lg", ReadLg, WriteLg},
    {".erg", ReadErgo},
    {".fg", ReadLibDai},
    {".wcsp", ReadWcsp, WriteWcsp},
    {".cfn", ReadCfn, WriteCfn},
    {".bif", ReadBif, WriteBif},
    {".net", ReadHuginNet},
    {".xdsl", ReadXdsl},
    {".xml", ReadXmlBif, WriteXmlBif},
    {".xmlbif", ReadXmlBif, WriteXmlBif},
    {".bifxml", ReadXmlBif, WriteXmlBif},
};

// The last component of a path, taken apart.
struct FileName {
  explicit FileName(std::string_view path) : stem(path.substr(path.rfind('/') + 1)) {
    suffix = TakeSuffix();
    if (suffix == ".gz" || suffix == ".xz") {
      compression_suffix = suffix;
      suffix = TakeSuffix();
    }
    for (const Format& known : kFormats) {
      if (suffix == known.suffix) format = &known;
    }
  }

  std::string TakeSuffix() {
    const size_t dot = std::min(stem.rfind('.'), stem.size());
    const std::string taken(stem.substr(dot));
    stem = stem.substr(0, dot);
    return absl::AsciiStrToLower(taken);
  }

  std::string_view stem;
  std::string suffix;  // both suffixes are in lower case, with their dot, or empty
  std::string compression_suffix;
  const Format* format = nullptr;
};

absl::StatusOr<const Format*> ChooseFormat(std::string_view file_name, bool to_write) {
  const FileName name(file_name);
  // Another suffix is never tried as UAI: an LG file would pass for one, with other values.
  const Format* const format = name.suffix.empty() ? kFormats : name.format;
  const auto serves = [&](const Format& known) { return !to_write || known.write != nullptr; };
  if (format != nullptr && serves(*format)) return format;
  std::string message =
      absl::StrCat(std::string(file_name), ": the suffix ", name.suffix, " names no model format",
                   to_write ? " that can be written" : "", "; the known ones are");
  for (const Format& known : kFormats) {
    if (serves(known)) absl::StrAppend(&message, " ", known.suffix);
  }
  return absl::InvalidArgumentError(message + ", each also with .gz or .xz");
}

absl::StatusOr<Parsed<std::string>> WriteWithTablesOnly(const Model& model, const Format& format) {
  if (model.noisy_nodes.empty()) return format.write(model);
  constexpr int64_t kMaxExpandedEntries = 1 << 24;
  double entries = 0;
  for (const NoisyMax& node : model.noisy_nodes) {
    entries += TableSize(node.parents, model.domains) * model.domains[node.child];
    if (entries <= kMaxExpandedEntries) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "the format holds only tables, and the noisy node ", model.Label(node.child), ", with ",
        node.parents.size(), " parents, takes those of noisy nodes past the limit of ",
        kMaxExpandedEntries, " entries"));
  }
  Model expanded = model;
  expanded.noisy_nodes.clear();
  for (const NoisyMax& node : model.noisy_nodes)
    expanded.factors.push_back(Expand(node, model.domains));
  BRACKET_ASSIGN_OR_RETURN(Parsed<std::string> file, format.write(expanded));
  file.warnings.push_back(
      absl::StrCat("noisy nodes are written as full tables, of ", entries, " entries in all"));
  return file;
}

}  // namespace

std::string ModelSuffixes(std::string_view file_name) {
  const FileName name(file_name);
  return name.format == nullptr ? "" : name.suffix + name.compression_suffix;
}

std::optional<std::string> ModelNameOfFile(std::string_view file_name) {
  const FileName name(file_name);
  if (name.format == nullptr || name.stem.empty() || name.stem.starts_with('.'))
    return std::nullopt;
  return std::string(name.stem);
}

absl::StatusOr<Parsed<Model>> ReadModel(std::string_view bytes, std::string_view file_name,
                                        const ReadOptions& options) {
  BRACKET_ASSIGN_OR_RETURN(const Format* format, ChooseFormat(file_name, /*to_write=*/false));
  std::string storage;
  BRACKET_ASSIGN_OR_RETURN(const std::string_view text,
                           Decompress(bytes, file_name, options.max_bytes, storage));
  return format->read(text, file_name, {.max_bytes = options.max_bytes - std::ssize(storage)});
}

absl::StatusOr<Parsed<Model>> ReadModelFile(const std::string& path, const ReadOptions& options) {
  BRACKET_ASSIGN_OR_RETURN(const FileBytes file, FileBytes::Read(path));
  return ReadModel(file.view(), path, options);
}

absl::StatusOr<Parsed<std::string>> WriteModel(const Model& model, std::string_view file_name) {
  BRACKET_ASSIGN_OR_RETURN(const Format* format, ChooseFormat(file_name, /*to_write=*/true));
  absl::StatusOr<Parsed<std::string>> file = WriteWithTablesOnly(model, *format);
  if (!file.ok()) {
    return absl::Status(file.status().code(),
                        absl::StrCat(std::string(file_name), ": ", file.status().message()));
  }
  const std::string suffix = FileName(file_name).compression_suffix;
  if (suffix.empty()) return file;
  BRACKET_ASSIGN_OR_RETURN(
      file->value, Compress(file->value, suffix == ".gz" ? Compression::kGzip : Compression::kXz));
  return file;
}

}  // namespace bracket
