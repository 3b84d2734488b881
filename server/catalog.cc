#include "server/catalog.h"

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "lib/io/file.h"
#include "lib/runtime/kept.h"
#include "server/digest.h"
#include "server/errors.h"
#include "server/model_file.h"
#include "server/model_message.h"
#include "server/responses.h"

namespace bracket::server {

Catalog::Catalog(const ServerMemory& memory, const std::string& folder, Observer* observer)
    : memory_(memory), observer_(observer) {
  if (!folder.empty()) folder_.emplace(folder);
}

absl::StatusOr<std::vector<std::string>> Catalog::LoadFolder() {
  std::vector<std::string> lines;
  if (!folder_) return lines;
  folder_->Tidy();
  const auto names = folder_->List();
  if (!names.ok()) return absl::InvalidArgumentError(names.status().message());
  for (const auto& entry : *names) {
    const std::string& name = entry.first;
    absl::StatusOr<ModelFolder::Choice> choice;
    absl::StatusOr<v1::LoadModelResponse> loaded;
    // Another server may replace an upload between the choice and the read.
    for (int tries = 5; tries > 0; --tries) {
      choice = folder_->Choose(name, entry.second);
      if (choice.ok() && choice->path.empty()) break;
      loaded =
          choice.ok() ? CatchBadAlloc([&] { return LoadFile(name, *choice); }) : choice.status();
      if (!absl::IsNotFound(loaded.status())) break;
    }
    if (choice.ok()) lines.insert(lines.end(), choice->notes.begin(), choice->notes.end());
    if (choice.ok() && choice->path.empty()) continue;
    if (loaded.ok()) {
      Report(ModelEvent::Change::kFound, name, loaded, {});
      lines.insert(lines.end(), loaded->warnings().begin(), loaded->warnings().end());
    } else {
      lines.push_back(absl::StrCat("not serving ", choice.ok() ? choice->path : Quoted(name), ": ",
                                   loaded.status().message()));
    }
  }
  return lines;
}

absl::Status Catalog::CheckLoad(const v1::LoadModelRequest& header) const {
  BRACKET_RETURN_IF_ERROR(CheckModelName(header.name()));
  if (folder_) BRACKET_RETURN_IF_ERROR(folder_->CheckWritable());
  return registry_.CheckAdd(header.name(), header.replace());
}

absl::StatusOr<v1::LoadModelResponse> Catalog::Load(const v1::LoadModelRequest& header,
                                                    std::string_view bytes, const Caller& caller) {
  absl::StatusOr<v1::LoadModelResponse> loaded =
      CatchBadAlloc([&] { return LoadUpload(header, bytes); });
  Report(ModelEvent::Change::kLoad, header.name(), loaded, caller);
  return loaded;
}

absl::Status Catalog::Unload(const std::string& name, const Caller& caller) {
  absl::Status status = Remove(name);
  if (observer_) observer_->OnModelChange({ModelEvent::Change::kUnload, caller.peer, name, status});
  return status;
}

absl::Status Catalog::RefuseLoad(const std::string& name, absl::Status status,
                                 const Caller& caller) const {
  Report(ModelEvent::Change::kLoad, name, status, caller);
  return status;
}

absl::StatusOr<Catalog::Prepared> Catalog::Prepare(const std::string& name,
                                                   const std::string& file_name,
                                                   std::string_view bytes) const {
  BRACKET_ASSIGN_OR_RETURN(Reservation room, memory_.Reserve("the model", 0));
  BRACKET_ASSIGN_OR_RETURN(Parsed<Model> read, ReadWithinBudget(bytes, file_name, memory_, room));
  v1::LoadModelResponse response;
  *response.mutable_model() = ModelMessage(name, read.value);
  response.mutable_model()->set_digest(Digest(bytes));
  response.mutable_warnings()->Add(read.warnings.begin(), read.warnings.end());
  response.set_storage(folder_ ? v1::STORAGE_DURABLE : v1::STORAGE_MEMORY_ONLY);
  auto compiled = std::make_shared<const CompiledModel>(
      std::move(read.value),
      CompiledModel::Options{.memory = memory_.budget(), .long_lived = memory_.shared()});
  BRACKET_RETURN_IF_ERROR(memory_.Resize(room, "the model", ResidentBytes(*compiled)));
  BRACKET_ASSIGN_OR_RETURN(Reservation tally, memory_.CountAsModel(room.bytes()));
  compiled =
      WithReservation(WithReservation(std::move(compiled), std::move(room)), std::move(tally));
  auto model =
      std::make_shared<const ServedModel>(ServedModel{response.model(), std::move(compiled)});
  return Prepared{std::move(model), std::move(response)};
}

absl::StatusOr<v1::LoadModelResponse> Catalog::LoadFile(const std::string& name,
                                                        const ModelFolder::Choice& file) {
  BRACKET_RETURN_IF_ERROR(CheckModelName(name));
  std::error_code error;
  const auto size = static_cast<int64_t>(std::filesystem::file_size(file.path, error));
  if (error) return absl::ErrnoToStatus(error.value(), file.path);
  BRACKET_ASSIGN_OR_RETURN(const Reservation room, memory_.Reserve("the file", size));
  BRACKET_ASSIGN_OR_RETURN(const FileBytes bytes, FileBytes::Read(file.path));
  if (!file.digest.empty() && Digest(bytes.view()) != file.digest)
    return absl::DataLossError("it has changed since it was uploaded");
  BRACKET_ASSIGN_OR_RETURN(Prepared prepared, Prepare(name, file.path, bytes.view()));
  BRACKET_RETURN_IF_ERROR(registry_.Add(std::move(prepared.model), false));
  return std::move(prepared.response);
}

absl::StatusOr<v1::LoadModelResponse> Catalog::LoadUpload(const v1::LoadModelRequest& header,
                                                          std::string_view bytes) {
  BRACKET_RETURN_IF_ERROR(CheckLoad(header));
  const std::string& name = header.name();
  std::string file_name = header.file_name().empty() ? "data" : header.file_name();
  std::string serialised;
  if (header.has_definition()) {
    if (!bytes.empty())
      return absl::InvalidArgumentError("definition: give this or data, not both");
    bytes = serialised = header.definition().SerializeAsString();
    file_name = "definition" + std::string(kModelMessageSuffix);
  }
  BRACKET_ASSIGN_OR_RETURN(Prepared prepared, Prepare(name, file_name, bytes));
  if (!folder_ && memory_.shared()) {
    prepared.response.add_warnings(
        "the model lives in memory only, and is lost when the server stops: it has no --models "
        "folder");
  }

  const std::lock_guard lock(changing_);
  BRACKET_RETURN_IF_ERROR(registry_.CheckAdd(name, header.replace()));
  if (folder_) {
    const std::string suffixes = ServedSuffixes(file_name);
    const std::string stored =
        prepared.response.model().digest() + (suffixes.empty() ? ".uai" : suffixes);
    BRACKET_RETURN_IF_ERROR(folder_->Store(name, stored, bytes, header.replace()));
  }
  BRACKET_RETURN_IF_ERROR(registry_.Add(std::move(prepared.model), header.replace()));
  return std::move(prepared.response);
}

absl::Status Catalog::Remove(const std::string& name) {
  const std::lock_guard lock(changing_);
  const absl::Status found = registry_.Find(name).status();
  if (folder_ && found.ok()) BRACKET_RETURN_IF_ERROR(folder_->Remove(name));
  if (!folder_ || found.ok() || !CheckModelName(name).ok()) return registry_.Remove(name);
  // An upload that only other servers have read must not come back either.
  const absl::StatusOr<ModelFolder::Choice> stored = folder_->Choose(name, {});
  return stored.ok() && !stored->path.empty() ? folder_->Remove(name) : found;
}

void Catalog::Report(ModelEvent::Change change, const std::string& name,
                     const absl::StatusOr<v1::LoadModelResponse>& result,
                     const Caller& caller) const {
  if (observer_ == nullptr) return;
  observer_->OnModelChange(
      {change, caller.peer, name, result.status(), result.ok() ? &*result : nullptr});
}

}  // namespace bracket::server
