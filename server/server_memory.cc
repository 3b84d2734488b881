#include "server/server_memory.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "server/errors.h"

namespace bracket::server {
namespace {

MemoryBudget::Spare SpareOf(int64_t limit_bytes) {
  const int64_t bytes = std::min<int64_t>(limit_bytes / 8, 512 << 20);
  return {.bytes = bytes, .small_bytes = bytes / 16};
}

}  // namespace

ServerMemory::ServerMemory(int64_t limit_bytes, bool shared)
    : shared_(shared),
      process_bytes_(shared ? std::min<int64_t>(limit_bytes / 8, 64 << 20) : 0),
      spare_(SpareOf(shared ? limit_bytes : 0)),
      budget_(std::make_shared<MemoryBudget>(limit_bytes, spare_)),
      models_(std::make_shared<MemoryBudget>(limit_bytes - process_bytes_ - spare_.bytes)) {}

int64_t ServerMemory::Room() const { return std::max(models_->available(), spare_.small_bytes); }

absl::Status ServerMemory::CheckFits(const char* purpose, int64_t bytes) const {
  if (!shared_ || bytes <= Room()) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat(
      purpose, " needs ", bytes, " bytes of memory; the server's --memory of ", budget_->limit(),
      " bytes leaves ", Room(), " beside the ", model_bytes(), " that its models take"));
}

absl::StatusOr<Reservation> ServerMemory::Reserve(const char* purpose, int64_t bytes) const {
  Reservation reservation = Reservation::Force(budget_, 0);
  BRACKET_RETURN_IF_ERROR(Resize(reservation, purpose, bytes));
  return reservation;
}

absl::Status ServerMemory::Resize(Reservation& reservation, const char* purpose,
                                  int64_t bytes) const {
  if (bytes > reservation.bytes()) BRACKET_RETURN_IF_ERROR(CheckFits(purpose, bytes));
  if (!shared_ || reservation.Resize(bytes)) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("the server is busy: ", purpose, " needs ", bytes,
                                             " bytes of memory that are in use; try again later"));
}

absl::StatusOr<Reservation> ServerMemory::CountAsModel(int64_t bytes) const {
  std::optional<Reservation> tally =
      Reservation::Make(models_, shared_ ? static_cast<double>(bytes) : 0);
  if (tally) return *std::move(tally);
  return absl::ResourceExhaustedError(
      absl::StrCat("the model needs ", bytes, " bytes of memory, and the server's models have ",
                   models_->available(), " left; unload one, or raise --memory"));
}

int64_t ResidentBytes(const CompiledModel& model) {
  constexpr int64_t kFixedBytes = 2048;
  constexpr int64_t kOrderBytesPerVariable = 16;
  return kFixedBytes + model.Bytes() + kOrderBytesPerVariable * model.graph().variable_count();
}

int64_t WorkingBytes(const Model& model) {
  constexpr int64_t kFixedBytes = 512 << 10;
  constexpr int64_t kBytesPerFactor = 256;
  return kFixedBytes + kBytesPerFactor * (std::ssize(model.factors) + model.variable_count());
}

int64_t ReplyBytes(const Query& query, const Model& model) {
  constexpr int64_t kFixedBytes = 32 << 10;
  constexpr int64_t kBytesPerMessage = 256;  // a marginal, or a choice by name
  const int64_t bytes_per_number = query.task == Task::kMpe ? 16 : 32;
  const bool by_variable = query.task == Task::kMar || (query.task == Task::kMpe && model.named());
  const int64_t messages =
      query.variables.empty() ? model.variable_count() : std::ssize(query.variables);
  return kFixedBytes + bytes_per_number * DetailSize(query, model) +
         (by_variable ? kBytesPerMessage * messages : 0);
}

int64_t DetailSize(const Query& query, const Model& model) {
  if (query.task == Task::kMpe) {
    // A `top` that is out of range is for the solver to refuse.
    const int64_t listed = int64_t{model.variable_count()} * query.top.value_or(0);
    const bool valid = listed > 0 && listed <= kMostListedStates && query.top <= kLargestTop;
    return model.variable_count() + (valid ? listed : 0);
  }
  if (query.task == Task::kMmap) return 4 * std::ssize(query.variables);
  if (query.task == Task::kMeu) return 4 * std::ssize(model.decisions);
  if (query.task == Task::kPr) return 0;
  int64_t states = 0;
  for (const int variable : query.variables) states += model.domains[variable];
  if (states == 0) states = std::accumulate(model.domains.begin(), model.domains.end(), int64_t{0});
  return 3 * states;
}

}  // namespace bracket::server
