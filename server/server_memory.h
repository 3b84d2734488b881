#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "lib/model/model.h"
#include "lib/runtime/memory.h"
#include "lib/solve/compiled_model.h"
#include "lib/solve/query.h"

namespace bracket::server {

// The one budget of a server, and how it is shared out. Thread-safe.
class ServerMemory {
 public:
  // Unless `shared`, one query is all that will come. It may then take the whole limit, and the
  // reservations below always succeed and hold nothing.
  ServerMemory(int64_t limit_bytes, bool shared);

  bool shared() const { return shared_; }
  const std::shared_ptr<MemoryBudget>& budget() const { return budget_; }
  int64_t model_bytes() const { return models_->used(); }
  // What is set aside for the program's own code, stacks and buffers.
  int64_t process_bytes() const { return process_bytes_; }
  // The most that one piece of work could have, with the models that are loaded and no other work.
  int64_t Room() const;

  // RESOURCE_EXHAUSTED unless `bytes` fit in the Room.
  absl::Status CheckFits(const char* purpose, int64_t bytes) const;
  // As CheckFits, and UNAVAILABLE while other work has the memory.
  absl::StatusOr<Reservation> Reserve(const char* purpose, int64_t bytes) const;
  absl::Status Resize(Reservation& reservation, const char* purpose, int64_t bytes) const;
  // Counts `bytes` of the budget as a model's for as long as the result lives.
  absl::StatusOr<Reservation> CountAsModel(int64_t bytes) const;

 private:
  const bool shared_;
  const int64_t process_bytes_;
  const MemoryBudget::Spare spare_;
  const std::shared_ptr<MemoryBudget> budget_;
  const std::shared_ptr<MemoryBudget> models_;  // only a tally
};

// Upper estimates of memory that the solver does not reserve by itself.
// A loaded model, with its orders.
int64_t ResidentBytes(const CompiledModel& model);
// A query's stacks, orders and other small structures, while it runs.
int64_t WorkingBytes(const Model& model);
// A query's answer in all its forms, from its acceptance until it is sent.
int64_t ReplyBytes(const Query& query, const Model& model);

// How many numbers the assignments or the marginals of `query` have.
int64_t DetailSize(const Query& query, const Model& model);

}  // namespace bracket::server
