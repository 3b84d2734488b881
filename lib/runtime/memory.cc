#include "lib/runtime/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "lib/runtime/kept.h"

namespace bracket {

MemoryBudget::MemoryBudget(int64_t limit_bytes, Spare spare)
    : limit_(limit_bytes), spare_(spare), shelf_(std::make_shared<Shelf>()) {}

int64_t MemoryBudget::AvailableTo(int64_t held) const {
  const int64_t free = limit_ - used() + (shelf_ ? shelf_->IdleBytes() : 0);
  const int64_t own =
      std::max({int64_t{0}, free - spare_.bytes, std::min(free, spare_.small_bytes - held)});
  return parent_ ? std::min(own, parent_->AvailableTo(used())) : own;
}

int64_t MemoryBudget::attainable() const {
  int64_t most = limit_;
  for (const MemoryBudget* above = parent_.get(); above != nullptr; above = above->parent_.get()) {
    most = std::min(most, above->limit_ - above->spare_.bytes);
  }
  return most - used();
}

bool MemoryBudget::Take(int64_t bytes, int64_t held) {
  if (bytes == 0) return true;
  // Nothing is evicted for a request that would fail all the same.
  if (bytes > limit_ - spare_.bytes - used() && bytes > AvailableTo(held)) return false;
  int64_t before = used_.load();
  do {
    for (; bytes > limit_ - before; before = used_.load()) {
      if (!shelf_ || !shelf_->EvictOldest()) return false;
    }
  } while (!used_.compare_exchange_weak(before, before + bytes));
  if (!parent_ || parent_->Take(bytes, before)) return true;
  used_ -= bytes;
  return false;
}

void MemoryBudget::Overdraw(int64_t bytes) {
  used_ += bytes;
  while (used() > limit_ && shelf_ && shelf_->EvictOldest()) continue;
  if (parent_) parent_->Overdraw(bytes);
}

void MemoryBudget::Give(int64_t bytes) {
  used_ -= bytes;
  if (parent_) parent_->Give(bytes);
}

std::optional<Reservation> Reservation::Make(const std::shared_ptr<MemoryBudget>& budget,
                                             double bytes) {
  if (!(bytes < 0x1p62) || !budget->Take(static_cast<int64_t>(bytes), 0)) return std::nullopt;
  Reservation reservation;
  reservation.budget_ = budget;
  reservation.bytes_ = static_cast<int64_t>(bytes);
  return reservation;
}

Reservation Reservation::Force(const std::shared_ptr<MemoryBudget>& budget, int64_t bytes) {
  budget->Overdraw(bytes);
  Reservation reservation;
  reservation.budget_ = budget;
  reservation.bytes_ = bytes;
  return reservation;
}

bool Reservation::Resize(int64_t bytes) {
  if (bytes > bytes_ && !budget_->Take(bytes - bytes_, bytes_)) return false;
  if (bytes < bytes_) budget_->Give(bytes_ - bytes);
  bytes_ = bytes;
  return true;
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
  } else {
    block = std::calloc(space, 1);
    if (block == nullptr) return std::nullopt;
  }
  slab.block_ = {block, Release{huge ? space : 0}};
  if (huge) madvise(block, space, MADV_NOHUGEPAGE);
  slab.data_ = static_cast<double*>(std::align(alignment, bytes, block, space));
  if (!huge) return slab;

  // A huge page is resident as a whole, so the last one is used only where memory is plentiful.
  const size_t slack = (kHugePage - bytes % kHugePage) % kHugePage;
  if (static_cast<int64_t>(16 * slack) <= budget->available()) {
    slab.slack_ = Reservation::Make(budget, static_cast<double>(slack)).value_or(Reservation());
  }
  madvise(slab.data_, (bytes + slab.slack_.bytes()) / kHugePage * kHugePage, MADV_HUGEPAGE);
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
