#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/catalog.h"

namespace bracket::server {

// A model file that arrives in parts, each of which is reserved before it is kept. One thread at a
// time may use it. Destroying it before Finish changes nothing.
class Upload {
 public:
  // See Service::BeginUpload.
  Upload(Catalog& catalog, const ServerMemory& memory, v1::LoadModelRequest header, Caller caller);
  Upload(const Upload&) = delete;
  ~Upload();

  // RESOURCE_EXHAUSTED if the file can never fit, and UNAVAILABLE if it does not fit now. An error
  // ends the upload.
  absl::Status Append(std::string_view part);
  // Loads the model. Call it once.
  absl::StatusOr<v1::LoadModelResponse> Finish();
  // In place of Finish: reports why the transport gave up, and returns that.
  absl::Status Abandon(absl::Status cause);

  int64_t size() const { return size_; }

 private:
  absl::Status Grow(int64_t size);

  Catalog& catalog_;
  const ServerMemory& memory_;
  const v1::LoadModelRequest header_;
  const Caller caller_;
  Reservation room_;
  // Mapped, so that it grows without a second copy and its unused end takes no memory.
  char* data_ = nullptr;
  int64_t size_ = 0;
  int64_t capacity_ = 0;
};

}  // namespace bracket::server
