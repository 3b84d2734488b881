#include "lib/runtime/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace bracket {

int64_t MemoryBudget::available() const {
  const int64_t own = limit_ - used();
  return parent_ ? std::min(own, parent_->available()) : own;
}

bool MemoryBudget::Take(int64_t bytes) {
  int64_t before = used_.load();
  do {
    if (bytes > limit_ - before) return false;
  } while (!used_.compare_exchange_weak(before, before + bytes));
  if (!parent_ || parent_->Take(bytes)) return true;
  used_ -= bytes;
  return false;
}

void MemoryBudget::Give(int64_t bytes) {
  used_ -= bytes;
  if (parent_) parent_->Give(bytes);
}

std::optional<Reservation> Reservation::Make(const std::shared_ptr<MemoryBudget>& budget,
                                             double bytes) {
  if (!(bytes < 0x1p62) || !budget->Take(static_cast<int64_t>(bytes))) return std::nullopt;
  Reservation reservation;
  reservation.budget_ = budget;
  reservation.bytes_ = static_cast<int64_t>(bytes);
  return reservation;
}

Reservation& Reservation::operator=(Reservation&& other) noexcept {
  if (this == &other) return *this;
  if (budget_) budget_->Give(bytes_);
  budget_ = std::move(other.budget_);
  bytes_ = std::exchange(other.bytes_, 0);
  return *this;
}

Reservation::~Reservation() {
  if (budget_) budget_->Give(bytes_);
}

std::optional<Slab> Slab::Make(const std::shared_ptr<MemoryBudget>& budget, double entries) {
  constexpr size_t kHugePage = size_t{2} << 20;
  constexpr size_t kCacheLine = 64;
  std::optional<Reservation> reservation = Reservation::Make(budget, entries * sizeof(double));
  if (!reservation) return std::nullopt;

  Slab slab;
  const auto bytes = static_cast<size_t>(reservation->bytes());
  slab.reservation_ = std::move(*reservation);
  const bool huge = bytes >= kHugePage / 4;
  const size_t alignment = huge ? kHugePage : kCacheLine;
  size_t space = bytes + 2 * alignment;
  void* block = nullptr;
  if (huge) {
    block = mmap(nullptr, space, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) return std::nullopt;
    madvise(block, space, MADV_HUGEPAGE);
  } else {
    block = std::calloc(space, 1);
    if (block == nullptr) return std::nullopt;
  }
  slab.block_ = {block, Release{huge ? space : 0}};
  slab.data_ = static_cast<double*>(std::align(alignment, bytes, block, space));
  return slab;
}

void Slab::Release::operator()(void* block) const {
  if (mapped_bytes > 0) {
    munmap(block, mapped_bytes);
  } else {
    std::free(block);
  }
}

}  // namespace bracket
