#include "server/upload.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "server/errors.h"

namespace bracket::server {

Upload::Upload(Catalog& catalog, const ServerMemory& memory, v1::LoadModelRequest header,
               Caller caller)
    : catalog_(catalog),
      memory_(memory),
      header_(std::move(header)),
      caller_(std::move(caller)),
      room_(Reservation::Force(memory.budget(), 0)) {}

Upload::~Upload() {
  if (data_ != nullptr) munmap(data_, capacity_);
}

absl::Status Upload::Append(std::string_view part) {
  if (part.empty()) return absl::OkStatus();
  if (absl::Status grown = Grow(size_ + std::ssize(part)); !grown.ok()) return Abandon(grown);
  std::memcpy(data_ + size_, part.data(), part.size());
  size_ += std::ssize(part);
  return absl::OkStatus();
}

absl::StatusOr<v1::LoadModelResponse> Upload::Finish() {
  return catalog_.Load(header_, {data_, static_cast<size_t>(size_)}, caller_);
}

absl::Status Upload::Abandon(absl::Status cause) {
  return catalog_.RefuseLoad(header_.name(), std::move(cause), caller_);
}

absl::Status Upload::Grow(int64_t size) {
  BRACKET_RETURN_IF_ERROR(memory_.Resize(room_, "data: the file", size));
  if (size <= capacity_) return absl::OkStatus();
  const int64_t capacity = 2 * size;
  void* const block = data_ == nullptr ? mmap(nullptr, capacity, PROT_READ | PROT_WRITE,
                                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                       : mremap(data_, capacity_, capacity, MREMAP_MAYMOVE);
  if (block == MAP_FAILED) return absl::ErrnoToStatus(ENOMEM, "data");
  data_ = static_cast<char*>(block);
  capacity_ = capacity;
  return absl::OkStatus();
}

}  // namespace bracket::server
