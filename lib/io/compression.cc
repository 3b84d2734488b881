#include "lib/io/compression.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <memory>

#include "absl/strings/str_cat.h"
#include "lib/io/status_macros.h"

namespace bracket {
namespace {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

std::string ArchiveFault(const Archive& handle) {
  const char* const text = archive_error_string(handle.get());
  return text != nullptr ? text : "unexpected end";
}

absl::Status Damaged(const std::string& file_name, const std::string& cause) {
  return absl::InvalidArgumentError(
      absl::StrCat(file_name, ": the compressed file is damaged or cut short: ", cause));
}

absl::StatusOr<Archive> OpenArchive(std::string_view bytes, const std::string& file_name) {
  Archive reader(archive_read_new(), archive_read_free);
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_filter_xz(reader.get());
  archive_read_support_format_raw(reader.get());
  archive_read_support_format_empty(reader.get());
  archive_entry* entry = nullptr;
  if (archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) != ARCHIVE_OK ||
      archive_read_next_header(reader.get(), &entry) < ARCHIVE_OK) {
    return Damaged(file_name, ArchiveFault(reader));
  }
  // The bytes themselves count as a filter.
  if (archive_filter_count(reader.get()) > 2)
    return absl::InvalidArgumentError(file_name + ": the file is compressed more than once");
  return reader;
}

// Returns the size of the contents, and appends them to `storage` as far as `kept_bytes` allows.
absl::StatusOr<int64_t> Drain(const Archive& reader, const std::string& file_name,
                              int64_t max_bytes, int64_t kept_bytes, std::string& storage) {
  if (archive_format(reader.get()) == ARCHIVE_FORMAT_EMPTY) return 0;
  for (int64_t total = 0;;) {
    const void* block = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    const int outcome = archive_read_data_block(reader.get(), &block, &size, &offset);
    if (outcome == ARCHIVE_EOF) return total;
    if (outcome != ARCHIVE_OK) return Damaged(file_name, ArchiveFault(reader));
    total += static_cast<int64_t>(size);
    if (total > max_bytes) {
      return absl::ResourceExhaustedError(absl::StrCat(
          file_name, ": the file expands to more than the limit of ", max_bytes, " bytes"));
    }
    if (total <= kept_bytes) storage.append(static_cast<const char*>(block), size);
  }
}

// libarchive does not check a gzip file's trailer: the CRC and the size of its last member.
bool MatchesGzipTrailer(std::string_view bytes, std::string_view contents) {
  uint64_t trailer = 0;
  for (int i = 1; i <= 8; ++i)
    trailer = trailer << 8 | static_cast<uint8_t>(bytes[bytes.size() - i]);
  const size_t size = trailer >> 32;
  if (size > contents.size()) return false;
  const auto* const member = reinterpret_cast<const Bytef*>(contents.end() - size);
  return crc32_z(0, member, size) == static_cast<uint32_t>(trailer);
}

la_ssize_t AppendBlock(archive* /*writer*/, void* text, const void* block, size_t size) {
  static_cast<std::string*>(text)->append(static_cast<const char*>(block), size);
  return static_cast<la_ssize_t>(size);
}

}  // namespace

absl::StatusOr<std::string_view> Decompress(std::string_view bytes, std::string_view file_name,
                                            int64_t max_bytes, std::string& storage) {
  if (bytes.empty()) return bytes;
  const std::string name(file_name);
  BRACKET_ASSIGN_OR_RETURN(Archive reader, OpenArchive(bytes, name));
  const int filter = archive_filter_code(reader.get(), 0);
  if (filter == ARCHIVE_FILTER_NONE) return bytes;

  // Large contents are measured first and read again, so that a refusal allocates little.
  constexpr int64_t kKeptUnmeasured = 32 << 20;
  max_bytes = std::min(max_bytes, kMaxDecompressedBytes);
  storage.clear();
  BRACKET_ASSIGN_OR_RETURN(const int64_t size,
                           Drain(reader, name, max_bytes, kKeptUnmeasured, storage));
  if (size > kKeptUnmeasured) {
    storage.clear();
    storage.reserve(size);
    BRACKET_ASSIGN_OR_RETURN(reader, OpenArchive(bytes, name));
    BRACKET_RETURN_IF_ERROR(Drain(reader, name, size, size, storage).status());
  }
  if (filter == ARCHIVE_FILTER_GZIP && !MatchesGzipTrailer(bytes, storage))
    return Damaged(name, "its checksum is wrong");
  return storage;
}

absl::StatusOr<std::string> Compress(std::string_view bytes, Compression compression) {
  std::string packed;
  const Archive writer(archive_write_new(), archive_write_free);
  archive* const out = writer.get();
  if (compression == Compression::kGzip) {
    archive_write_add_filter_gzip(out);
    // Without a time stamp, one model always gives the same bytes.
    archive_write_set_filter_option(out, "gzip", "timestamp", nullptr);
  } else {
    archive_write_add_filter_xz(out);
  }
  archive_write_set_format_raw(out);
  archive_write_set_bytes_per_block(out, 0);  // no padding
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  bool written = archive_write_open(out, &packed, nullptr, AppendBlock, nullptr) == ARCHIVE_OK &&
                 archive_write_header(out, entry.get()) == ARCHIVE_OK;
  while (written && !bytes.empty()) {
    const la_ssize_t count = archive_write_data(out, bytes.data(), bytes.size());
    written = count > 0;
    if (written) bytes.remove_prefix(count);
  }
  if (written && archive_write_close(out) == ARCHIVE_OK) return packed;
  return absl::InternalError("compression failed: " + ArchiveFault(writer));
}

}  // namespace bracket
