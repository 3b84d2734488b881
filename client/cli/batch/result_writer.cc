#include "client/cli/batch/result_writer.h"

#include <utility>

#include "client/cli/console.h"
#include "client/cli/text.h"
#include "server/json.h"

namespace bracket::cli {

ResultWriter::ResultWriter(Format format, std::optional<ResultTable> table, OutputFile* file)
    : format_(format),
      table_(std::move(table)),
      file_(file),
      terminal_(file != nullptr ? file->IsTerminal() : PrintsToTerminal()) {
  // Without the byte-order mark, Excel misreads accents.
  if (table_) pending_ = (file != nullptr ? "\xef\xbb\xbf" : "") + table_->header();
}

void ResultWriter::Add(const v1::Update& update) {
  if (table_) return table_->AppendRow(update, pending_);
  if (format_ == Format::kJson) return server::AppendJsonLine(update, pending_);
  AppendResultText(update, pending_);
}

absl::Status ResultWriter::Flush() {
  // Programs get every ID as it is.
  if (format_ == Format::kText || terminal_) pending_ = PrintableLines(pending_);
  absl::Status status = file_ != nullptr ? file_->Write(pending_) : PrintRaw(pending_);
  pending_.clear();
  return status;
}

}  // namespace bracket::cli
